import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from tagboard import Graph, LabelledPairs
from tagboard.contract import count_words

TEXTS = ["Alpha beta, ALPHA", "", "NA", "null größe"]


def test_edges_are_undirected_simple_and_sorted():
    graph = Graph(TEXTS, [(2, 0), (0, 2), (1, 0), (3, 3)])
    assert graph.edge_index.tolist() == [[0, 0, 1, 2], [1, 2, 0, 0]]
    assert graph.edge_index.dtype == np.int64
    assert graph.adjacency.sum() == 4
    assert graph.with_edges([(3, 1)]).edges.tolist() == [[1, 3]]
    with pytest.raises(AttributeError, match="immutable"):
        graph.texts = []


def test_word_counts_equal_scikit_learn_and_keep_their_columns():
    counts, expected = count_words(TEXTS), CountVectorizer(token_pattern=r"\w+").fit_transform(TEXTS)
    assert (counts @ counts.T).toarray().tolist() == (expected @ expected.T).toarray().tolist()
    assert (count_words(["other", "beta alpha alpha"])[[1]] != counts[[0]]).nnz == 0
    assert count_words(["", ""]).nnz == 0


def test_to_pyg():
    graph = Graph(TEXTS, [(0, 1)], embeddings={"text": np.ones((4, 3), np.float32)})
    assert graph.to_pyg().x.sum(dim=1).tolist() == [3, 0, 1, 2]
    assert graph.to_pyg("text").x.shape == (4, 3)
    with pytest.raises(KeyError, match=r"encoders\.other"):
        graph.to_pyg("other")


def test_validation_mrr_on_paper():
    pairs = np.array([[0, 1], [0, 2], [0, 3], [1, 3]])
    valid = LabelledPairs(pairs, np.zeros(4), pairs, np.array([[0, 1, 2], [3, 2, -1]]))
    assert valid.mrr(lambda asked: asked.sum(axis=1)) == pytest.approx((1 / 3 + 1) / 2)
    with pytest.raises(ValueError, match="finite"):
        valid.mrr(lambda asked: np.full(4, np.nan))
