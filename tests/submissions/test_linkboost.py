from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from support.entries import modules_of
from support.planted import communities
from tagboard import Context, Graph, LabelledPairs

SMALL = {"folds": 4, "trees": 20, "epochs": 4}


@pytest.fixture(scope="module")
def entry():
    return modules_of("linkboost")


@pytest.fixture(scope="module")
def task():
    """Edges join nearby numbers. Two of the embedding's 32 columns tell the number; the rest is noise."""
    dataset = communities(nodes=240, edges_per_node=3)
    split, view = dataset.link_split(0), dataset.for_links
    angles = np.array(view.ids, float) / 240 * 2 * np.pi
    embeddings = np.random.default_rng(0).normal(size=(len(angles), 32)).astype(np.float32)
    embeddings[:, :2] = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return Graph(view.texts, split.train, embeddings={"text": embeddings}), split.validation()


def fitted(entry, graph, **params):
    torch.manual_seed(0)
    model = entry.model.LinkBoost(**SMALL | params)
    model.fit(graph, None, Context(0, "cpu", Path()))  # it must not need the validation pairs
    return model


@pytest.mark.parametrize(("use_edges", "use_encoder"), [(True, True), (True, False), (False, True)])
def test_each_half_learns_and_reads_only_its_own_inputs(entry, task, use_edges, use_encoder):
    graph, valid = task
    model = fitted(entry, graph, use_edges=use_edges, use_encoder=use_encoder)
    scores = model.score(graph, valid.pairs)
    assert roc_auc_score(valid.labels, scores) > 0.8
    np.testing.assert_allclose(model.score(graph, valid.pairs[:9, ::-1]), scores[:9], atol=1e-4)
    other_embeddings = Graph(graph.texts, graph.edges, embeddings={"text": graph.embeddings["text"][::-1]})
    for changed, is_read in [(graph.with_edges([]), use_edges), (other_embeddings, use_encoder)]:
        assert np.array_equal(model.score(changed, valid.pairs), scores) != is_read


def test_no_example_is_in_the_graph_that_describes_it(entry, task, monkeypatch):
    graph, taught, draw = task[0], [], entry.model.draw_contests

    def watched(evidence, whole, edges, rng):
        assert not evidence.graph.adjacency[edges[:, 0], edges[:, 1]].any()
        head = entry.spaces.LinkedDirections(evidence.graph)
        np.testing.assert_array_equal(evidence.spaces[-1].vectors, head.space(graph).vectors)
        taught.extend(edges.tolist())
        return draw(evidence, whole, edges, rng)

    monkeypatch.setattr(entry.model, "draw_contests", watched)
    fitted(entry, graph, trees=1, epochs=1)
    assert sorted(taught) == graph.edges.tolist()


def test_weighted_rivals_stand_for_uniform_non_neighbours(entry, task):
    graph = task[0]
    evidence = entry.evidence.Evidence(graph, entry.spaces.word_spaces(graph), use_edges=True)
    evidence.in_chunks = lambda pairs: [(np.arange(len(pairs)), pairs)]
    u, draws = graph.edges[0, 0], 25_000
    pairs, weights = entry.contests.draw_contests(evidence, graph, graph.edges[[0] * draws], np.random.default_rng(0))
    of_u = slice(entry.contests.RIVALS_PER_END)
    mass = np.bincount(pairs[:, 1:, 1][:, of_u].ravel(), weights[:, of_u].ravel(), graph.num_nodes) / draws
    eligible = (graph.adjacency[[u]].toarray()[0] == 0) & (np.arange(graph.num_nodes) != u)
    np.testing.assert_allclose(mass, eligible * 250 / graph.num_nodes, rtol=0.25)  # five standard errors


def test_the_head_finds_the_directions_that_links_follow(entry, task):
    strongest = entry.spaces.LinkedDirections(task[0]).projection[:, -2:]
    assert (strongest[:2] ** 2).sum() > 0.7 * (strongest**2).sum()


def test_text_features_worked_out_on_paper(entry):
    graph = Graph([""] * 4, [(0, 2), (1, 2), (1, 3)])
    space = entry.spaces.Space(np.float32([(1, 0), (0, 1), (0.6, 0.8), (-1, 0)]))
    evidence, pair = entry.evidence.Evidence(graph, [space], use_edges=True), np.array([(0, 1)])
    mean, largest, *_ = evidence._like_neighbours(space, pair)
    np.testing.assert_allclose([mean, largest], [[(0.6 - 1) / 2], [0.6]], rtol=1e-5)
    shared = evidence._like_common_neighbours(space, pair, entry.evidence.common_neighbours(graph, pair))
    np.testing.assert_allclose(np.expm1(shared) / 100, 0.6 * 0.8 / np.sqrt(2), rtol=1e-5)


@pytest.fixture(scope="module")
def arrival(task):
    """The last 40 nodes lose their edges. The pairs are each of them with each other node."""
    whole = task[0]
    pairs = np.stack(np.meshgrid(np.arange(200, 240), np.arange(200), indexing="ij"), 2).reshape(-1, 2)
    is_edge = whole.adjacency[pairs[:, 0], pairs[:, 1]]
    return whole.with_edges(whole.edges[whole.edges[:, 1] < 200]), pairs, is_edge


@pytest.mark.parametrize(("use_edges", "use_encoder"), [(True, True), (True, False), (False, True)])
def test_new_nodes_find_their_neighbours_whatever_else_is_asked(entry, arrival, monkeypatch, use_edges, use_encoder):
    monkeypatch.setattr(entry.leads, "SHORTLIST", 50)
    monkeypatch.setattr(entry.newcomers, "QUERIES_AT_ONCE", 16)
    (graph, pairs, is_edge), model = arrival, entry.model.LinkBoost(use_edges, use_encoder, **SMALL)
    torch.manual_seed(0)
    # Only which nodes are for validation: not a single edge of theirs.
    valid = LabelledPairs(np.arange(200, 240)[:, None], None, None, None)
    model.fit(graph, valid, Context(0, "cpu", Path(), setting="new-nodes"))
    scores, some = model.score(graph, pairs), np.random.default_rng(0).permutation(len(pairs))[:30]
    assert roc_auc_score(is_edge, scores) > 0.7
    np.testing.assert_allclose(model.score(graph, pairs[some]), scores[some], atol=1e-4)
    assert np.array_equal(model.score(graph.with_edges([]), pairs), scores) != use_edges


def test_a_cut_off_node_has_no_edge_in_the_graph_that_describes_it(entry, arrival):
    graph, asked = arrival[0], []

    class Watched(entry.leads.Leads):
        def shortlists(self, queries):
            assert not self.graph.degrees[queries].any()
            asked.append(queries)
            return super().shortlists(queries)

    def leads_on(rest):
        return Watched(rest, entry.spaces.word_spaces(graph), entry.leads.Mentions(graph), use_edges=True)

    for lesson in entry.newcomers.lessons(graph, np.arange(240) < 200, leads_on, 4, 10_000, np.random.default_rng(0)):
        linked = np.take_along_axis(graph.adjacency[asked[-1]].toarray() > 0, lesson.lists.nodes, 1)
        assert lesson.is_edge.any() and linked[lesson.is_edge].all() and not linked[lesson.is_rival].any()
        assert (lesson.lists.nodes[lesson.is_rival] < 200).all()
    assert sorted(np.concatenate(asked)) == np.flatnonzero(graph.degrees).tolist()
