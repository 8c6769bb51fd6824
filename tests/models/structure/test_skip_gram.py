import numpy as np

from tagboard import Graph
from tagboard.models.structure.skip_gram import NEGATIVES, SkipGram


def test_products_approach_the_shifted_mutual_information():
    """Levy and Goldberg (2014): at the optimum, sigmoid(w · c) = P(c | w) / (P(c | w) + k noise(c))."""
    graph = Graph([""] * 5, [(0, 1), (0, 2), (1, 2), (1, 3), (3, 4)])
    rng = np.random.default_rng(0)
    start = SkipGram.untrained(5, 16, rng)
    table = start.trained(graph, lambda: np.tile(graph.edges, (40, 1)), 200, 1, rng)
    following = graph.adjacency.toarray() / graph.degrees[:, None]
    noise = graph.degrees**0.75 / (graph.degrees**0.75).sum()
    chances = 1 / (1 + np.exp(-table.vectors @ table.contexts.T))
    np.testing.assert_allclose(chances, following / (following + NEGATIVES * noise), atol=0.04)
    assert not start.contexts.any()
