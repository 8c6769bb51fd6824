"""The new-nodes setting against its rules, worked out here again from the dataset."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import rankdata

from support.planted import common_neighbours, communities, dataset_of, scorer
from support.problems import bytes_before_fit, problem_of
from tagboard import TagboardError, evaluate
from tagboard.contract.graph import adjacency_matrix
from tagboard.measures.metrics import find_metric
from tagboard.results.factsheets import read_result
from tagboard.settings import new_nodes
from tagboard.tasks.truth import Neighbours

NODES = 300


@pytest.fixture(scope="module")
def undated():
    return communities(nodes=NODES, edges_per_node=4)


@pytest.fixture(scope="module")
def dated():
    """A node's time is a shuffle of its id."""
    return communities(nodes=NODES, edges_per_node=4, time=[node * 7 % NODES for node in range(NODES)])


def pairs_by_id(dataset, problem, pairs):
    return {frozenset(dataset.ids[node] for node in pair) for pair in problem.nodes[pairs].tolist()}


def edges_between(dataset, first, second):
    ends = [[dataset.ids[node] for node in edge] for edge in dataset.edges.tolist()]
    return {frozenset((u, v)) for u, v in ends if (u in first and v in second) or (v in first and u in second)}


def test_links_follow_the_times(dated):
    problem, when = problem_of(dated, "link", "new-nodes"), dict(zip(dated.ids, dated.times, strict=True))
    train, valid, new = (
        {id for id in when if low <= when[id] < high} for low, high in [(0, 210), (210, 240), (240, 300)]
    )
    (supervision,), batch = problem.supervision, problem.test.batch
    assert (problem.graph.num_nodes, batch.graph.num_nodes, problem.split.cut) == (240, 300, "240")
    assert pairs_by_id(dated, problem, problem.graph.edges) == edges_between(dated, train, train)
    assert pairs_by_id(dated, problem, batch.graph.edges) == edges_between(dated, train | valid, train | valid)
    assert pairs_by_id(dated, problem, supervision.pairs[supervision.labels == 1]) == edges_between(dated, valid, train)
    for pairs in (supervision.pairs, supervision.ranking_pairs):
        first, second = ({dated.ids[node] for node in problem.nodes[end]} for end in pairs.T)
        assert first <= valid and second <= train
    listed = supervision.ranking_rows[:, 1:]
    assert not pairs_by_id(dated, problem, supervision.ranking_pairs[listed[listed >= 0]]) & edges_between(
        dated, valid, train
    )

    arriving = edges_between(dated, new, train | valid)
    assert pairs_by_id(dated, problem, batch.queries[problem.test.truth.is_edge]) == arriving
    assert set(problem.about["node"]) == set().union(*arriving) & new
    assert batch.queries.tolist() == [[node, old] for node in problem.subjects[:, 0] for old in range(240)]


def test_a_node_without_a_time_is_oldest(dated):
    times = np.where(dated.times >= 290, np.nan, dated.times)
    problem = problem_of(replace(dated, times=times), "node", "new-nodes")
    assert sorted(dated.times[problem.nodes[240:]]) == list(range(230, 290))


def test_without_times_each_node_is_new_in_one_fold(undated):
    problems = [problem_of(undated, "node", "new-nodes", run) for run in range(5)]
    new = [set(problem.about["node"]) for problem in problems]
    assert sorted(id for fold in new for id in fold) == sorted(undated.ids)
    for problem, following in zip(problems, [*new[1:], new[0]], strict=True):
        valid = {undated.ids[node] for node in problem.nodes[problem.supervision[1].nodes]}
        assert len(valid) == 30 and valid < following
    assert len({name for problem in problems for name in problem.test.batch.graph.texts.sets}) == 5
    with pytest.raises(TagboardError, match="cannot have 6 runs"):
        evaluate(scorer(common_neighbours), undated, setting="new-nodes", runs=6)


@pytest.mark.parametrize("task", ["link", "node"])
@pytest.mark.parametrize("graph", ["dated", "undated"])
def test_nothing_of_a_new_node_reaches_the_worker_before_fit_returns(request, tmp_path, task, graph):
    dataset = request.getfixturevalue(graph)
    problem = problem_of(dataset, task, "new-nodes")
    is_new = np.isin(np.arange(NODES), problem.nodes[problem.graph.num_nodes :])
    kept = ~is_new[dataset.edges].any(axis=1) | (np.arange(len(dataset.edges)) % 2 == 0)
    added = np.sort(np.stack([np.flatnonzero(is_new), np.flatnonzero(~is_new)[:60]], axis=1), axis=1)
    changed = replace(
        dataset,
        texts=["something else entirely" if new else text for new, text in zip(is_new, dataset.texts, strict=True)],
        edges=np.unique(np.concatenate([dataset.edges[kept], added]), axis=0),
        labels=np.where(is_new, (dataset.labels + 1) % 3, dataset.labels),
    )
    before = bytes_before_fit(dataset, task, "new-nodes")
    assert bytes_before_fit(changed, task, "new-nodes") == before
    old_text_changed = replace(
        dataset, texts=[text if new else "x" for new, text in zip(is_new, dataset.texts, strict=True)]
    )
    assert bytes_before_fit(old_text_changed, task, "new-nodes") != before


def test_the_batch_is_the_same_whichever_candidates_are_the_neighbours(dated, monkeypatch):
    monkeypatch.setattr(new_nodes, "MAX_CANDIDATES", 100)
    problem = problem_of(dated, "link", "new-nodes")
    candidates = problem.nodes[np.unique(problem.test.batch.queries[:, 1])]
    is_old = np.isin(dated.edges, problem.nodes[:240]).all(axis=1)
    others = np.stack([problem.nodes[problem.subjects[:, 0]], candidates[: len(problem.subjects)]], axis=1)
    rewired = replace(dated, edges=np.unique(np.sort(np.concatenate([dated.edges[is_old], others]), axis=1), axis=0))
    again = problem_of(rewired, "link", "new-nodes")
    assert len(candidates) == 100
    assert np.array_equal(again.test.batch.queries, problem.test.batch.queries)
    assert np.array_equal(again.test.batch.graph.edges, problem.test.batch.graph.edges)
    assert not np.array_equal(again.test.truth.is_edge, problem.test.truth.is_edge)


@pytest.mark.parametrize(("budget", "block"), [(240 * 7, 7), (240 * 30, None)])
def test_queries_past_the_budget_go_in_blocks(dated, undated, monkeypatch, budget, block):
    everyone = problem_of(dated, "link", "new-nodes").about["node"].tolist()
    block = block or len(everyone) // 5
    monkeypatch.setattr(new_nodes, "MAX_PAIRS", budget)
    problems = [problem_of(dated, "link", "new-nodes", run) for run in range(5)]
    assert [id for problem in problems for id in problem.about["node"]] == everyone[: 5 * block]
    assert not problems[0].split.shared
    assert len(problem_of(undated, "link", "new-nodes", 3).test.batch.queries) == budget


def test_two_sides_are_asked_only_across():
    random = np.random.default_rng(0)
    edges = [(f"user{user}", f"item{item}") for user, item in random.integers(0, [120, 60], (900, 2))]
    plain = dataset_of(edges)
    dataset = replace(plain, sides=np.array([id.startswith("item") for id in plain.ids], np.int8))
    problem = problem_of(dataset, "link", "new-nodes")
    (valid,), sides = problem.supervision, dataset.sides[problem.nodes]
    for pairs in (problem.test.batch.queries, valid.pairs, valid.ranking_pairs):
        assert (sides[pairs].sum(axis=1) == 1).all()


def test_the_metrics_agree_with_scipys_ranks():
    random = np.random.default_rng(0)
    scores, is_edge = random.integers(0, 40, (30, 200)).astype(float), random.random((30, 200)) < 0.05
    is_edge[:, 0] = True
    ranks = [
        [rankdata(-np.append(row[~own], each))[-1] for each in row[own]]
        for row, own in zip(scores, is_edge, strict=True)
    ]
    truth = Neighbours(np.arange(31) * 200, is_edge.ravel())
    for name, outcome in {"mrr": np.reciprocal, "recall@10": lambda r: r <= 10, "recall@3": lambda r: r <= 3}.items():
        found = find_metric(name).outcomes(truth, scores.ravel())[name]
        assert found == pytest.approx([outcome(np.array(each)).mean() for each in ranks])


def test_a_run_gives_the_score_that_the_graph_itself_gives(dated, tmp_path):
    popular = scorer(lambda graph, pairs: graph.degrees[pairs].sum(axis=1))
    sheet = evaluate(popular, dated, setting="new-nodes", runs=2, modality="structure", out=tmp_path)
    whole, old = adjacency_matrix(dated.edges, NODES).toarray(), dated.times < 240
    degrees, expected = whole[old][:, old].sum(axis=1), {}
    for node in np.flatnonzero(~old & whole[:, old].any(axis=1)):
        rest = degrees[whole[node, old] == 0]
        ranks = [1 + (rest > each).sum() + (rest == each).sum() / 2 for each in degrees[whole[node, old] == 1]]
        expected[dated.ids[node]] = np.mean(1 / np.array(ranks))
    outcomes = read_result(tmp_path / "notebook/communities/link.new-nodes.json").finished[1].outcomes
    assert dict(zip(outcomes["node"], outcomes["mrr"], strict=True)) == pytest.approx(expected)
    assert (sheet.headline, sheet.robustness.metric, sheet.cost.overhead_ratio is None) == ("mrr", "mrr", False)
    assert all("standard setting" in sheet.not_measured[key] for key in ("transfer", "consistency"))


def test_an_entry_tied_to_its_nodes_cannot_serve(dated):
    with pytest.raises(TagboardError, match="cannot serve new-nodes"):
        evaluate(scorer(common_neighbours), dated, setting="new-nodes", transfers=False)
