"""Answers are written here as another program would: from the Parquet files alone."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from support.planted import communities
from tagboard import TagboardError, evaluate
from tagboard.data import store
from tagboard.measures.metrics import usual_metrics
from tagboard.prediction.questions import write_questions
from tagboard.prediction.self_run import score_answers
from tagboard.settings import find_setting
from tagboard.settings.benchmark import Benchmark, Source

OUTSIDE = {"name": "outside", "modality": "gnn"}


@pytest.fixture(scope="module", autouse=True)
def dataset(home):
    store.save(found := communities("elsewhere", nodes=150), force=True)
    return found


def written(folder, task, setting="standard", runs=1):
    rules = find_setting(task, setting)
    write_questions(Benchmark(Source("elsewhere"), rules), runs, frozenset(usual_metrics(rules.truth)), folder)
    return folder


def common_neighbours(run):
    graph = nx.from_pandas_edgelist(pd.read_parquet(run / "edges.parquet"))
    graph.add_nodes_from(pd.read_parquet(run / "nodes.parquet")["node"])
    queries = pd.read_parquet(run / "queries.parquet").sample(frac=1, random_state=0)
    shared = [len(nx.common_neighbors(graph, *pair)) for pair in zip(queries.source, queries.target, strict=True)]
    return pd.DataFrame({"query_id": queries.query_id, "score": shared})


def topics(run):
    texts, queries = pd.read_parquet(run / "nodes.parquet").text, pd.read_parquet(run / "queries.parquet")
    return queries[["query_id"]].assign(label=["class" + texts[node].split("topic")[1][0] for node in queries.node])


def test_answers_for_cn_get_exactly_its_scores_and_stand_beside_it(cli, tmp_path):
    cli("questions", "-d", "elsewhere", "--task", "link", "--runs", 2, "--out", "asked")
    common_neighbours(tmp_path / "asked/run-0").to_csv(tmp_path / "asked/run-0/answers.csv", sep=";")
    common_neighbours(tmp_path / "asked/run-1").to_parquet(tmp_path / "asked/run-1/answers.parquet")
    assert "unaudited" in cli("score", "asked", "--name", "outside").stdout
    own = evaluate("cn", "elsewhere", runs=2, level=1, out=tmp_path / "results")
    theirs = json.loads((tmp_path / "results/outside/elsewhere/link.json").read_text())
    assert {name: score and score["runs"] for name, score in theirs["scores"].items()} == {
        name: score and score.runs for name, score in own.scores.items()
    }
    (board,) = json.loads(cli("report", "results", "--format", "json").stdout)["boards"]
    assert {row["entry"] for row in board["rows"]} == {"cn", "outside"}
    (tmp_path / "leaderboard").mkdir()
    (tmp_path / "results").rename(tmp_path / "leaderboard/results")
    assert "it is self-run" in cli("validate", "leaderboard/results/outside", status=1).stderr


@pytest.mark.parametrize("setting", ["standard", "new-nodes", "5-shot", "zero-shot"])
def test_labels_or_probabilities_are_scored(tmp_path, setting):
    run = written(tmp_path / "asked", "node", setting) / "run-0"
    answers = topics(run)
    for table in (answers, answers[["query_id"]].join(pd.get_dummies(answers.label) * 0.9)):
        table.to_csv(run / "answers.csv", index=False)
        assert score_answers(run.parent, OUTSIDE, tmp_path / "results").sheet.scores["accuracy"].mean == 1


def test_the_files_hold_no_truth_no_id_and_no_shared_numbering(tmp_path, dataset):
    folder = written(tmp_path / "asked", "link", "new-nodes", runs=2)
    first, second = (
        {file.stem: pd.read_parquet(file) for file in (folder / run).iterdir()} for run in ("run-0", "run-1")
    )
    assert list(first["queries"]) == ["query_id", "source", "target"]
    assert list(first["nodes"]) == ["node", "text"]
    assert (first["nodes"].text == second["nodes"].text).mean() < 0.1
    assert first["fit_nodes"].equals(first["nodes"][:120])
    assert first["edges"].to_numpy().max() < 120 <= first["queries"].source.min()
    assert "Answer each run apart" in (folder / "README.md").read_text()
    with pytest.raises(TagboardError, match="not empty"):
        written(folder, "link")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table[table.query_id != 3], "that have no answer: query_id 3."),
        (lambda table: pd.concat([table, table[table.query_id == 5]]), "answered more than once: query_id 5."),
        (lambda table: table.assign(score=table.score.where(table.query_id != 7)), "no finite number: query_id 7."),
        (lambda table: table.assign(score=np.where(table.query_id == 8, np.inf, 0)), "no finite number: query_id 8."),
        (lambda table: table.assign(query_id=table.query_id + 10**9), "not of this run"),
        (lambda table: table.rename(columns={"score": "value"}), "no column score"),
    ],
)
def test_faulty_answers_are_named_and_nothing_is_written(tmp_path, spoil, message):
    run = written(tmp_path / "asked", "link") / "run-0"
    spoil(pd.read_parquet(run / "queries.parquet")[["query_id"]].assign(score=0.5)).to_csv(
        run / "answers.csv", index=False
    )
    with pytest.raises(TagboardError, match=message):
        score_answers(run.parent, OUTSIDE, tmp_path / "results")
    assert not (tmp_path / "results").exists()


def test_runs_cannot_be_picked_nor_an_entrys_name_taken(tmp_path):
    folder = written(tmp_path / "asked", "node", runs=2)
    topics(folder / "run-1").to_csv(folder / "run-1/answers.csv")
    with pytest.raises(TagboardError, match="run-0 has no answers"):
        score_answers(folder, OUTSIDE, tmp_path)
    with pytest.raises(TagboardError, match="name of an entry"):
        score_answers(folder, OUTSIDE | {"name": "gcn"}, tmp_path)
