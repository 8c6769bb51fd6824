import numpy as np
import pytest

from support.neural import communities
from tagboard.contract import Graph


def test_words_that_share_contexts_get_closer_vectors():
    pytest.importorskip("gensim", reason="needs gensim, which only conda-forge builds for Python 3.14")
    from tagboard.models.word2vec import MeanWordVectors

    read = MeanWordVectors(communities(size=300), seed=0, epochs=60)
    first, second, other, unseen = read(Graph(["red1 red2", "red3 red4", "blue1 blue2", "unseen"], []))
    assert first @ second > first @ other + 0.3
    assert np.linalg.norm(first).round(5) == 1
    assert not unseen.any()
