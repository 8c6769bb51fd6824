import networkx as nx
import numpy as np
import pytest

from tagboard import Graph
from tagboard.models import Sketches


def exact_counts(reference, u, v, hops):
    table = np.zeros((hops + 1, hops + 1))
    near = [nx.single_source_shortest_path_length(reference, end, hops) for end in (u, v)]
    for node in near[0] | near[1]:
        table[tuple(max(steps.get(node, hops + 1), 1) - 1 for steps in near)] += 1
    return [*table[:hops, :hops].ravel(), *table[:hops, hops], *table[hops, :hops]]


@pytest.fixture(scope="module")
def reference():
    return nx.connected_watts_strogatz_graph(300, 6, 0.1, seed=0)


def estimated_and_exact(reference, hops, **sizes):
    pairs = np.array([(u, (u + gap) % 300) for u in range(0, 300, 15) for gap in (1, 4, 9, 100)])
    sketches = Sketches(Graph([""] * 300, list(reference.edges)), hops, **sizes)
    return sketches.distance_counts(pairs), np.array([exact_counts(reference, u, v, hops) for u, v in pairs])


@pytest.mark.parametrize("hops", [1, 2, 3])
def test_large_sketches_give_the_exact_counts(reference, hops):
    estimated, exact = estimated_and_exact(reference, hops, hashes=2**14, registers=2**14)
    np.testing.assert_allclose(estimated, exact, atol=1, rtol=0.03)


def test_the_default_sizes_are_off_by_less_than_a_node_on_average(reference):
    estimated, exact = estimated_and_exact(reference, 2)
    assert np.abs(estimated - exact).mean() < 1 < exact.std()


def test_a_ball_far_larger_than_its_sketch():
    star = Graph([""] * 20_001, [(0, leaf) for leaf in range(1, 20_000)])
    sizes = Sketches(star).ball_sizes[[0, 1, 20_000]]
    np.testing.assert_allclose(sizes, [(20_000, 20_000), (2, 20_000), (1, 1)], rtol=0.15)
