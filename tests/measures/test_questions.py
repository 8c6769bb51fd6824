"""Each measure detects what it claims, and the questions give nothing away: shown with planted models."""

import time
from collections import Counter

import numpy as np
import pytest

from support.planted import Untrained, classifier, common_neighbours, communities, dataset_of, scorer, topic_votes
from tagboard import evaluate
from tagboard.data.tfidf import Words
from tagboard.errors import EntryError

QUICK = {"level": 1, "runs": 1, "metrics": ["auc", "mrr_edge"]}


@pytest.fixture(scope="module")
def small():
    return communities(nodes=400)


@pytest.fixture(scope="module")
def large():
    return communities(nodes=2400)


def test_no_graph_that_a_model_gets_holds_a_test_edge(small):
    graphs = []

    class Memoriser:
        def fit(self, graph, valid, context):
            graphs.append(graph)

        def score(self, graph, pairs):
            graphs.append(graph)
            return np.max([each.adjacency[pairs[:, 0], pairs[:, 1]] for each in graphs], axis=0)

    both_ways = dataset_of(
        [*small.edges.tolist(), *small.edges[:, ::-1].tolist()], text=list(small.texts), nodes=range(400)
    )
    sheet = evaluate(Memoriser, both_ways, runs=1)
    split = both_ways.link_split(0)
    assert sheet.scores["auc"].mean == 0.5
    assert graphs[0].edges.tolist() == split.train.tolist()
    assert len(graphs[1].edges) == len(split.train) + len(split.valid)
    assert len(graphs) > 20
    assert not any(graph.adjacency[split.test[:, 0], split.test[:, 1]].any() for graph in graphs)


def test_the_first_call_holds_each_test_query_once_in_no_telling_order(small):
    calls = []
    evaluate(scorer(lambda graph, pairs: calls.append(pairs) or np.zeros(len(pairs))), small, level=1, runs=1)
    asked = [frozenset(pair) for pair in calls[0].tolist()]
    positives = {frozenset(pair) for pair in small.link_split(0).test.tolist()}
    assert len(set(asked)) == len(asked)
    assert np.mean([place for place, pair in enumerate(asked) if pair in positives]) / len(asked) == pytest.approx(
        0.5, abs=0.15
    )
    assert np.mean(calls[0][:, 0] < calls[0][:, 1]) == pytest.approx(0.5, abs=0.02)
    assert positives <= {frozenset(pair) for pair in calls[-1].tolist()}


def test_remembering_the_questions_gives_chance(small):
    asked = Counter()

    def times_asked(graph, pairs):
        keys = [frozenset(pair) for pair in pairs.tolist()]
        scores = [asked[key] for key in keys]
        asked.update(keys)
        return scores

    assert evaluate(scorer(times_asked), small, **QUICK).scores["mrr_edge"].mean == pytest.approx(1 / 251)


def test_reading_the_batch_fails_the_run(small):
    with pytest.raises(EntryError, match="depend on the other queries"):
        evaluate(scorer(lambda graph, pairs: np.bincount(pairs.ravel())[pairs].min(axis=1)), small, **QUICK)
    by_place = classifier(lambda graph, nodes, known: np.eye(3)[np.arange(len(nodes)) % 3])
    with pytest.raises(EntryError, match="depend on the other queries"):
        evaluate(by_place, small, "node", **QUICK)


def test_a_model_that_samples_passes(small):
    noisy = scorer(lambda graph, pairs: common_neighbours(graph, pairs) + np.random.normal(0, 0.3, len(pairs)))
    assert evaluate(noisy, small, **QUICK).scores["auc"].mean > 0.5


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda size: np.where(np.arange(size) == 7, np.nan, 0), r"nan for query 7 \(\[\d+, \d+\]\)"),
        (lambda size: np.full(size, np.inf), "inf for query 0"),
        (lambda size: np.zeros(size - 1), "one score per pair"),
        (lambda size: np.zeros((size, 2)), "one score per pair"),
    ],
)
def test_bad_answers_fail_and_write_nothing(small, tmp_path, answer, message):
    with pytest.raises(EntryError, match=message):
        evaluate(scorer(lambda graph, pairs: answer(len(pairs))), small, out=tmp_path, **QUICK)
    assert not list(tmp_path.iterdir())


def test_what_is_not_measured_is_null_with_its_reason(small):
    sheet = evaluate(scorer(common_neighbours), small, level=1, runs=1, metrics=["hits@50", "auc"])
    assert sheet.scores["hits@50"] is None
    assert "needs 50 negatives" in sheet.not_measured["scores.hits@50"]
    assert "--metrics" in sheet.not_measured["scores.mrr_edge"]
    assert (sheet.robustness, sheet.fairness, sheet.cost.overhead_ratio) == (None, None, None)
    assert "--level 2" in sheet.not_measured["robustness"]
    assert sheet.provenance.in_process


def test_a_model_that_ignores_edges_loses_exactly_nothing_without_them(small):
    robustness = evaluate(classifier(topic_votes), small, "node", level=2, runs=2, modality="text").robustness
    for corruption in ("drop_edge", "drop_node"):
        assert [each.runs for each in robustness.retained[corruption].values()] == [robustness.clean.runs] * 3
    assert robustness.retained["mask_text"]["0.8"].mean < robustness.clean.mean - 0.1
    assert robustness.mcr == pytest.approx(robustness.clean.mean - robustness.retained["mask_text"]["0.5"].mean)


def test_a_model_that_ignores_text_loses_only_with_the_edges(small):
    sheet = evaluate(
        scorer(common_neighbours), small, level=2, runs=3, modality="structure", metrics=["mrr_edge", "auc"]
    )
    retained = sheet.robustness.retained
    assert retained["mask_text"]["0.8"].runs == sheet.scores["auc"].runs
    assert retained["joint"]["0.5"] == retained["drop_edge"]["0.5"]
    assert sheet.robustness.mcr > 0.05
    assert sheet.reproducibility.variance == pytest.approx(np.var(sheet.scores["mrr_edge"].runs, ddof=1))


def test_being_right_only_on_hubs_is_a_large_gap(large):
    def on_hubs_only(graph, nodes, known):
        votes = topic_votes(graph, nodes, known)
        return np.where(graph.degrees[nodes, None] > 4, votes, np.roll(votes, 1, axis=1))

    unfair, fair = (evaluate(classifier(each), large, "node", runs=1).fairness for each in (on_hubs_only, topic_votes))
    assert unfair.attributes["degree"].gap == 1
    assert unfair.gap > 0.5 > 5 * unfair.shuffled_gap
    assert fair.gap == 0


def test_sleeping_is_a_large_overhead(small):
    sleeper = scorer(lambda graph, pairs: time.sleep(0.35) or common_neighbours(graph, pairs))
    options = {"runs": 1, "metrics": ["auc"], "inductive": False}
    slow, quick = (evaluate(model, small, **options).cost for model in (sleeper, scorer(common_neighbours)))
    assert slow.overhead_ratio > max(10, 10 * quick.overhead_ratio)


@pytest.mark.parametrize(("leaning", "low", "high"), [("agrees", 0.8, 1), ("opposes", -1, -0.8), ("random", -0.2, 0.2)])
def test_gtce_follows_what_the_model_leans_on(large, leaning, low, high):
    words = large.words
    uses = (words.counts > 0).toarray()
    column = {word: place for place, word in enumerate(words.vocabulary)}
    support = words.idf * (large.graph.adjacency @ uses) / np.maximum(large.graph.degrees, 1)[:, None]
    cosines = (words.tfidf @ words.tfidf.T).toarray()
    random = np.random.default_rng(0)
    word_weights, edge_weights = (
        {"agrees": each, "opposes": each.max() - each, "random": random.random(each.shape)}[leaning]
        for each in (support, cosines)
    )

    def evidence(graph, nodes, known):
        totals = np.array(
            [
                word_weights[node, [column[word] for word in Words([graph.texts[node]]).vocabulary]].sum()
                + edge_weights[node, graph.adjacency[[node]].indices].sum()
                for node in nodes
            ]
        )
        return np.column_stack([0.5 + totals / 1000, 0.5 - totals / 1000, 0 * totals])

    consistency = evaluate(classifier(evidence), large, "node", runs=1).consistency
    assert low <= consistency.gtce <= high
    assert consistency.interval[0] <= consistency.gtce <= consistency.interval[1]
    assert consistency.text.mass > 0 < consistency.graph.mass


def test_transfer_shows_five_examples_per_class_and_fits_once(small):
    target, fits, shown = communities("target", nodes=300, classes=4, seed=1), [], []

    class Recorder:
        def fit(self, graph, train, valid, context):
            fits.append(context.seed)

        def classify(self, graph, nodes, known):
            if graph.num_nodes == 300:
                shown.append(known)
            return topic_votes(graph, nodes, known)

    transfer = evaluate(Recorder, small, "node", level=1, runs=2, transfer_to=[target]).transfer["target"]
    assert fits == [0, 1]
    assert (transfer.runs, transfer.chance) == ([1, 1], 0.25)
    assert [np.bincount(known.labels).tolist() for known in shown] == [[5] * 4] * 2
    assert set(shown[0].nodes) != set(shown[1].nodes)
    assert set(shown[0].nodes) <= set(target.node_split().train)


def test_a_model_tied_to_its_graph_is_asked_about_no_other(small):
    sheet = evaluate(scorer(common_neighbours), small, runs=1, inductive=False, transfer_to=communities("other", 300))
    assert (sheet.transfer, sheet.robustness, sheet.consistency) == (None, None, None)
    assert all("not inductive" in sheet.not_measured[name] for name in ("transfer", "robustness", "consistency"))


def test_an_instance_is_refused_with_advice(small):
    with pytest.raises(Exception, match="pass the class"):
        evaluate(Untrained(), small)
