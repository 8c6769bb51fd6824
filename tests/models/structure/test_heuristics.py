import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from tagboard import Graph, models

NAMES = [
    "CommonNeighbours",
    "AdamicAdar",
    "ResourceAllocation",
    "Katz",
    "ShortestPath",
    "PersonalisedPageRank",
]


@pytest.fixture(scope="module")
def reference():
    """Hubs, a second component with a long path, and two nodes without edges."""
    graph = nx.disjoint_union(nx.powerlaw_cluster_graph(70, 2, 0.4, seed=0), nx.path_graph(12))
    graph.add_nodes_from([82, 83])
    return graph


@pytest.fixture(scope="module")
def graph(reference):
    return Graph([""] * len(reference), list(reference.edges))


@pytest.fixture(scope="module")
def pairs(reference):
    return np.random.default_rng(0).permutation(np.argwhere(~np.eye(len(reference), dtype=bool)))


def test_overlap_scores_match_networkx(reference, graph, pairs):
    listed = pairs.tolist()
    counts = [len(nx.common_neighbors(reference, u, v)) for u, v in listed]
    assert models.CommonNeighbours().score(graph, pairs).tolist() == counts
    for model, index in [
        (models.AdamicAdar(), nx.adamic_adar_index),
        (models.ResourceAllocation(), nx.resource_allocation_index),
    ]:
        np.testing.assert_allclose(model.score(graph, pairs), [score for *_, score in index(reference, listed)])


def test_katz_matches_the_walks_that_networkx_counts(reference, graph, pairs):
    walks = {length: nx.number_of_walks(reference, length) for length in (1, 2, 3)}
    expected = [sum(0.005**length * walks[length][u][v] for length in walks) for u, v in pairs]
    np.testing.assert_allclose(models.Katz().score(graph, pairs), expected)


def test_weighted_walks_multiply_the_weights_of_the_inner_nodes():
    path = Graph([""] * 4, [(0, 1), (1, 2), (2, 3)])
    counts = models.walk_counts(path, np.array([(0, 2), (3, 0)]), np.array([2, 3, 5, 7]))
    assert counts.tolist() == [[0, 3, 0], [0, 0, 15]]


def test_shortest_path_matches_networkx(reference, graph, pairs):
    lengths = dict(nx.all_pairs_shortest_path_length(reference))
    expected = [1 / lengths[u].get(v, np.inf) for u, v in pairs]
    assert models.ShortestPath().score(graph, pairs).tolist() == expected


@pytest.mark.parametrize("damping", [0.5, 0.85])
def test_pagerank_matches_networkx(reference, graph, pairs, damping):
    ranks = {u: nx.pagerank(reference, damping, {u: 1}, max_iter=500, tol=1e-11) for u in reference}
    expected = np.array([(ranks[u][v], ranks[v][u]) for u, v in pairs])
    np.testing.assert_allclose(models.personalised_pagerank(graph, pairs, damping), expected, atol=1e-4)
    np.testing.assert_allclose(models.PersonalisedPageRank(damping).score(graph, pairs), expected.sum(1), atol=2e-4)


@pytest.mark.parametrize("name", NAMES)
def test_an_answer_depends_on_neither_orientation_nor_other_queries(graph, pairs, name):
    score = getattr(models, name)().score
    np.testing.assert_allclose(score(graph, pairs[:90, ::-1]), score(graph, pairs)[:90], atol=1e-7)


@pytest.mark.parametrize("name", NAMES)
def test_no_edges_and_no_pairs(graph, pairs, name):
    score = getattr(models, name)().score
    assert score(graph.with_edges([]), pairs[:5]).tolist() == [0] * 5
    assert score(graph, pairs[:0]).shape == (0,)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("node", [-1, 84])
def test_an_unknown_node_is_refused(graph, name, node):
    with pytest.raises(IndexError, match="0 to 83"):
        getattr(models, name)().score(graph, np.array([(0, node)]))


def test_heuristics_need_neither_torch_nor_a_folder_to_write_to():
    program = """
import sys, numba.core.caching
numba.core.caching.CacheImpl._locator_classes = []  # what numba finds when everything is read-only
from tagboard import Graph, models
print(models.CommonNeighbours().score(Graph("abc", [(0, 1), (1, 2)]), [(0, 2)]), "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.stdout == "[1.] False\n", done.stderr


def test_degree_ranks_the_candidates_of_a_node_without_edges():
    star = Graph([""] * 5, [(0, 1), (0, 2), (0, 3)])
    assert models.Degree().score(star, np.array([[4, 0], [4, 1], [1, 2], [0, 1]])).tolist() == [3, 1, 2, 4]
