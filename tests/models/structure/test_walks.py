import numpy as np
import pytest

from tagboard import Graph
from tagboard.models import random_walks

# Having gone from 0 to 1, a walk may return to 0, stay near it at 2, or stray to 3. Node 4 has no edge.
KITE = Graph([""] * 5, [(0, 1), (0, 2), (1, 2), (1, 3)])


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 2), (4, 0.5)])
def test_steps_follow_the_weights_of_node2vec(p, q):
    walks = random_walks(KITE, 20_000, np.random.default_rng(0), p, q)
    following = walks[:, 2:][(walks[:, :-2] == 0) & (walks[:, 1:-1] == 1)]
    weights = np.array([1 / p, 0, 1, 1 / q])
    np.testing.assert_allclose(np.bincount(following) / len(following), weights / weights.sum(), atol=0.02)
    assert sorted(walks[:, 0]) == [0, 1, 2, 3]
    assert KITE.adjacency.toarray()[walks[:, :-1], walks[:, 1:]].all()
