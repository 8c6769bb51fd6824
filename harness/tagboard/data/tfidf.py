"""TF-IDF as the protocol defines it: lower-cased `\\w+`, IDF = 1 + ln((1 + n) / (1 + df))."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.contract.words import count_by_vocabulary


class Words:
    """The exact words of a set of texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.counts, self.vocabulary = count_by_vocabulary(texts)

    @cached_property
    def idf(self) -> NDArray:
        texts, words = self.counts.shape
        return 1 + np.log((1 + texts) / (1 + np.bincount(self.counts.indices, minlength=words)))

    @cached_property
    def tfidf(self) -> csr_array:
        """float64 rows of unit length; an empty text stays zero."""
        weights = self.counts.astype(np.float64)
        weights.data *= self.idf[weights.indices]
        rows = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
        weights.data /= np.sqrt(np.bincount(rows, weights.data**2))[rows]
        return weights


def tfidf(texts: Iterable[str]) -> csr_array:
    return Words(texts).tfidf
