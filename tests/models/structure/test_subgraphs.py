import networkx as nx
import numpy as np
import pytest

from tagboard import Graph
from tagboard.models import enclosing_subgraphs

#   2          the pair is 0-1
#  / \
# 0 - 1 - 5 - 6 - 7
# |   |
# 3 - 4 - 8
EDGES = [(0, 1), (0, 2), (1, 2), (0, 3), (3, 4), (1, 4), (4, 8), (1, 5), (5, 6), (6, 7)]


def test_labels_worked_out_on_paper():
    found = enclosing_subgraphs(Graph([""] * 9, EDGES), np.array([(0, 1)]), hops=2)
    # Distances: node 2 has (1, 1), 3 has (1, 2), 4 has (2, 1), 8 has (3, 2); 5 and 6 reach 0 only through 1.
    assert dict(zip(found.nodes, found.labels, strict=True)) == {0: 1, 1: 1, 2: 2, 3: 3, 4: 3, 8: 7, 5: 0, 6: 0}


@pytest.fixture(scope="module")
def reference():
    return nx.powerlaw_cluster_graph(60, 2, 0.3, seed=1)


@pytest.mark.parametrize("hops", [1, 3])
def test_a_batch_matches_networkx(reference, hops):
    pairs = np.array([*list(reference.edges)[::9], (5, 40), (59, 58)])
    found = enclosing_subgraphs(Graph([""] * 60, list(reference.edges)), pairs, hops)
    for (u, v), low, high in zip(pairs, found.bounds, found.bounds[1:], strict=False):
        nodes = found.nodes[low:high].tolist()
        assert sorted(nodes) == sorted({*nx.ego_graph(reference, u, hops), *nx.ego_graph(reference, v, hops)})
        inside = nx.restricted_view(reference.subgraph(nodes), [], [(u, v)])
        looped = nx.to_numpy_array(inside, nodes) + np.eye(len(nodes))
        expected = looped / np.sqrt(np.outer(looped.sum(0), looped.sum(0)))
        np.testing.assert_allclose(found.adjacency[low:high, low:high].toarray(), expected, rtol=1e-6)
        assert found.adjacency[low:high].nnz == np.count_nonzero(expected)


def test_a_capped_subgraph_ignores_orientation_other_pairs_and_its_own_edge(reference):
    graph = Graph([""] * 60, list(reference.edges))
    pair = graph.edges[:1]
    alone = enclosing_subgraphs(graph, pair, 2, 4)
    among = enclosing_subgraphs(graph.with_edges(graph.edges[1:]), np.vstack([[(7, 9)], pair[:, ::-1]]), 2, 4)
    start = among.bounds[1]
    assert len(set(alone.nodes)) == 2 + 4 + 4
    assert among.nodes[start:].tolist() == alone.nodes.tolist()
    assert among.labels[start:].tolist() == alone.labels.tolist()
    assert (among.adjacency[start:, start:] != alone.adjacency).nnz == 0


def test_the_cap_favours_no_neighbour():
    star = Graph([""] * 2011, [(0, leaf) for leaf in range(1, 11)])
    found = enclosing_subgraphs(star, np.array([(0, lone) for lone in range(11, 2011)]), 1, 3)
    np.testing.assert_allclose(np.bincount(found.nodes)[1:11], 2000 * 3 / 10, rtol=0.12)
