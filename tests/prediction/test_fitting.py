import csv
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import tagboard
from support.planted import classifier, common_neighbours, communities, dataset_of, scorer, topic_votes, write_entry
from tagboard import TagboardError
from tagboard.data import store
from tagboard.prediction import predictions

NODES = 240
LABELS = [f"class{node % 3}" if node % 4 else "" for node in range(NODES)]


@pytest.fixture(scope="module")
def dataset(home):
    store.save(found := communities("to-predict", nodes=NODES, label=LABELS), force=True)
    return found


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_each_unlabelled_node_gets_its_label_from_a_fit_on_all_the_others(dataset):
    given = []
    model = classifier(topic_votes)
    model.fit = lambda self, graph, train, valid, context: given.extend([train.nodes, valid.nodes])
    table = tagboard.fit(model, dataset, "node").predict().to_pydict()
    assert table["id"] == [str(node) for node in range(0, NODES, 4)]
    assert table["label"] == [f"class{node % 3}" for node in range(0, NODES, 4)]
    assert min(table["probability"]) > 0.9
    assert sorted(np.concatenate(given)) == np.flatnonzero(dataset.labels >= 0).tolist()


def test_the_top_links_are_networkxs_best_non_edges(dataset):
    graph = nx.Graph(np.array(dataset.ids)[dataset.edges].tolist())
    graph.add_nodes_from(dataset.ids)
    table = tagboard.fit(scorer(common_neighbours), dataset).predict(top=3).to_pandas()
    assert len(table) == 3 * NODES
    for source, own in table.groupby("source"):
        shared = {other: len(nx.common_neighbors(graph, source, other)) for other in nx.non_neighbors(graph, source)}
        assert own["score"].tolist() == [shared[target] for target in own["target"]] == sorted(shared.values())[:-4:-1]
        assert own["rank"].tolist() == [1, 2, 3]


def test_a_shortlist_keeps_the_likely_links_and_says_what_it_holds(dataset, monkeypatch, capsys):
    fitted = tagboard.fit(scorer(common_neighbours), dataset)
    whole = fitted.predict(top=1)
    monkeypatch.setattr(predictions, "PAIRS_IN_ALL", 0)
    monkeypatch.setattr(predictions, "SHORTEST_LIST", 40)
    short = fitted.predict(top=1)
    assert np.mean(short["score"].to_numpy() == whole["score"].to_numpy()) > 0.95
    said = capsys.readouterr().err
    assert "shortlist of 40 of the 240 nodes" in said
    assert 40 / 240 < int(said.partition("hold ")[2].partition("%")[0]) / 100 <= 1


@pytest.mark.parametrize("as_given", [dict, lambda new: pd.DataFrame({"ID": list(new), "Text": list(new.values())})])
def test_new_nodes_are_asked_about_again_and_again(dataset, as_given):
    fitted = tagboard.fit(classifier(topic_votes), dataset, "node")
    for topic in (2, 1):
        table = fitted.predict(new=as_given({"fresh": f"topic{topic}x1 topic{topic}x2"}))
        assert table.select(["id", "label"]).to_pylist() == [{"id": "fresh", "label": f"class{topic}"}]
    with pytest.raises(TagboardError, match="'7' of the new nodes is in 'to-predict' already"):
        fitted.predict(new={"7": "text"})
    with pytest.raises(TagboardError, match="has no node 'nobody'"):
        fitted.predict(["nobody"])


def test_a_new_node_links_to_old_ones_only(dataset):
    same_words = scorer(lambda graph, pairs: (graph.word_counts[pairs[:, 0]] * graph.word_counts[pairs[:, 1]]).sum(1))
    fitted = tagboard.fit(same_words, dataset, setting="new-nodes")
    table = fitted.predict(new={"a": "n17 odd odd", "b": "n30 odd odd"}, top=1)
    assert table.select(["source", "target"]).to_pydict() == {"source": ["a", "b"], "target": ["17", "30"]}


def test_links_cross_the_two_sides():
    ends = np.random.default_rng(0).integers(0, [60, 30], (300, 2))
    edges = {"user": [f"u{user}" for user in ends[:, 0]], "item": [f"i{item}" for item in ends[:, 1]]}
    fitted = tagboard.fit(scorer(common_neighbours), tagboard.from_frames(edges=edges))
    assert {row["source"][0] + row["target"][0] for row in fitted.predict().to_pylist()} == {"ui", "iu"}
    with pytest.raises(TagboardError, match="--side"):
        fitted.predict(new=["text"])
    assert {target[0] for target in fitted.predict(new=["text"], side="target")["target"].to_pylist()} == {"u"}


def test_classes_by_name_need_no_label():
    unlabelled = communities(nodes=60, label=[""] * 60)
    fitted = tagboard.fit(classifier(topic_votes), unlabelled, classes="a, b,c", zero_shot=True)
    assert fitted.predict()["label"].to_pylist() == list("abc") * 20


def test_entries_with_a_model_py_each_are_fitted_side_by_side_and_pickled(dataset, tmp_path):
    code = "from part import Part\nclass Model(Part):\n    def fit(self, *given): self.part = Part()\n"
    fitted = []
    for sign in (1, -1):
        folder = write_entry(tmp_path, f"sign{sign + 1}", code, tasks=["link"])
        (folder / "part.py").write_text(
            f"class Part:\n    def score(self, g, p): return {sign} * g.degrees[p].sum(1)\n"
        )
        fitted.append(tagboard.fit(folder, dataset))
    tables = [each.predict(["1"], top=1) for each in fitted]
    assert tables[0]["score"][0].as_py() > 0 > tables[1]["score"][0].as_py()
    assert [each.predict(["1"], top=1) for each in pickle.loads(pickle.dumps(fitted))] == tables
    stored = pickle.dumps(fitted[1])
    (folder / "part.py").write_text("class Part: ...")
    with pytest.raises(TagboardError, match="no longer holds the code"):
        pickle.loads(stored)


def test_a_reference_model_predicts_the_same_from_its_pickle_in_another_process(dataset, tmp_path):
    fitted = tagboard.fit("gcn", dataset, "node", params={"epochs": 5})
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(fitted))
    script = "import pickle; print(pickle.load(open('model.pickle', 'rb')).predict().to_pydict())"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == str(fitted.predict().to_pydict())


def test_best_is_the_variant_that_validation_picks_and_its_score_is_told(cli, tmp_path, dataset):
    write_entry(tmp_path / "submissions")
    predict = ("predict", "best", "-d", "to-predict", "--task", "link", "--top", 2, "--for", "ids.txt")
    (tmp_path / "ids.txt").write_text("id\n5\n\n9\n")
    assert "tagboard run --panel" in cli(*predict, "--out", "links.parquet", status=1).stderr
    cli("run", "mine", "-d", "to-predict", "--task", "link", "--level", 1, "--runs", 1, "--set", "weight=-1,1")
    said = cli(*predict, "--out", "links.parquet").stdout
    assert "mine@weight=1 had a test mrr_edge of" in said
    assert pq.read_table(tmp_path / "links.parquet")["source"].to_pylist() == ["5", "5", "9", "9"]


def test_the_file_keeps_text_as_text_and_replaces_only_predictions(cli, tmp_path):
    ids = ["=1+1", "-5", 'a,"b"', *map(str, range(30))]
    ring = [(ids[node - 1], ids[node]) for node in range(len(ids))]
    store.save(dataset_of(ring, ids, "odd-ids", label=[""] * 3 + ["@x", "@y"] * 15), force=True)
    predict = ("predict", write_entry(tmp_path), "-d", "odd-ids", "--task", "node", "--out")
    for _ in range(2):
        cli(*predict, "labels.csv")
    rows = rows_of(tmp_path / "labels.csv")
    assert [row["id"] for row in rows] == ["-5", "'=1+1", 'a,"b"']
    assert all(row["label"].startswith("'@") for row in rows)
    (tmp_path / "nodes.csv").write_text("id,text\n")
    assert "other than predictions" in cli(*predict, "nodes.csv", status=1).stderr
    assert (tmp_path / "nodes.csv").read_text() == "id,text\n"
