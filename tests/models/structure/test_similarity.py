import numpy as np
import pytest
from scipy.sparse import csr_array

from tagboard import Graph
from tagboard.models import neighbour_similarities, pair_similarities


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_products_match_the_full_matrix(form):
    rng = np.random.default_rng(0)
    graph, pairs = Graph([""] * 12, rng.integers(11, size=(20, 2))), rng.integers(12, size=(200, 2))
    vectors = rng.normal(size=(12, 9)) * (rng.random((12, 9)) < 0.4)
    full, (u, v) = vectors @ vectors.T, pairs.T
    np.testing.assert_allclose(pair_similarities(graph, form(vectors), pairs), full[u, v], atol=1e-5)
    around = neighbour_similarities(graph, form(vectors), pairs)
    np.testing.assert_allclose(around.toarray(), full[u] * graph.adjacency.toarray()[v], atol=1e-5)
    with pytest.raises(ValueError, match="each of the 12 nodes"):
        pair_similarities(graph, form(vectors[:5]), pairs)
