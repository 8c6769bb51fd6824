"""Vector spaces in which the texts of linked nodes lie close together."""

from collections import defaultdict
from collections.abc import Callable
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from tagboard import Graph
from tagboard.contract import split_words

Vectors = NDArray | csr_array

SHARPNESS = 15
"""How far a soft maximum of cosines leans to the largest."""
REFERENCE_NODES = 2560
BLOCK = 512


class Space:
    """A unit vector for each node, and what is usual for the cosines that a node has with others."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = unit_rows(vectors)
        # Nodes come in hashed order, so the first ones are a fair sample.
        self._to_reference = self.cosines_with(np.arange(min(vectors.shape[0], REFERENCE_NODES)))
        self._background = np.full((vectors.shape[0], 3), np.nan, np.float32)

    def cosines_with(self, others: NDArray) -> Callable[[NDArray], NDArray]:
        """A function from nodes to their dense cosines with each of `others`."""
        vectors, columns = self.vectors, self.vectors[others].T
        if isinstance(columns, np.ndarray):
            return lambda nodes: vectors[nodes] @ columns
        by_word = csr_array(columns)
        return lambda nodes: (vectors[nodes] @ by_word).toarray()

    def background(self, nodes: NDArray) -> NDArray:
        """[3, len(nodes)]: the mean, spread and soft maximum of a node's cosines. Some texts are like many."""
        new = np.unique(nodes[np.isnan(self._background[nodes, 0])])
        for start in range(0, len(new), BLOCK):
            block = new[start : start + BLOCK]
            cosines = self._to_reference(block)
            is_reference = block < cosines.shape[1]
            cosines[is_reference, block[is_reference]] = 0
            soft_maximum = np.log(np.exp(SHARPNESS * cosines.clip(max=0.8)).mean(axis=1)) / SHARPNESS
            self._background[block] = np.stack([cosines.mean(axis=1), cosines.std(axis=1) + 1e-3, soft_maximum], 1)
        return self._background[nodes].T


def unit_rows(vectors: Vectors) -> Vectors:
    scale = 1 / np.sqrt((vectors * vectors).sum(axis=1)).clip(1e-6)
    if isinstance(vectors, np.ndarray):
        return vectors * scale[:, None]
    values = vectors.data * scale.repeat(np.diff(vectors.indptr))
    return csr_array((values, vectors.indices, vectors.indptr), vectors.shape)


def word_spaces(graph: Graph) -> list[Space]:
    """TF-IDF of words, and of pairs of adjacent words."""
    return [Space(_tfidf(counts)) for counts in (graph.word_counts, _word_pair_counts(graph))]


def _tfidf(counts: csr_array) -> csr_array:
    uses, num_texts = np.bincount(counts.indices, minlength=counts.shape[1]), counts.shape[0]
    telling = np.flatnonzero((uses > 1) & (uses < num_texts / 4))
    weights = counts[:, telling]
    weights.data = (1 + np.log(weights.data)) * np.log(num_texts / uses[telling], dtype=np.float32)[weights.indices]
    return weights


def _word_pair_counts(graph: Graph) -> csr_array:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    texts = [np.fromiter(map(numbers.__getitem__, split_words(text)), np.int64) for text in graph.texts]
    words, rows = np.concatenate(texts), np.repeat(np.arange(len(texts)), list(map(len, texts)))
    adjacent = rows[1:] == rows[:-1]
    kinds, columns = np.unique((words[:-1] * len(numbers) + words[1:])[adjacent], return_inverse=True)
    ones = np.ones(len(columns), np.float32)
    return csr_array((ones, (rows[1:][adjacent], columns)), shape=(len(texts), len(kinds)))


class LinkedDirections:
    """A linear head on the frozen encoder, fitted in closed form.

    It keeps the directions along which neighbours are most correlated, as canonical correlation analysis finds
    them, and scales each by sqrt(ρ / (1 - ρ²)), its weight in the likelihood ratio of a Gaussian link.
    """

    def __init__(self, graph: Graph, width: int = 192, shrinkage: float = 0.5) -> None:
        x = centred_embeddings(graph)
        scale = diags_array(graph.degrees.clip(1).astype(np.float32) ** -0.5)
        links = scale @ graph.adjacency @ scale
        variances, axes = np.linalg.eigh(x.T @ x / len(x))
        whiten = axes / np.sqrt(variances.clip(0) + shrinkage * variances.mean() + 1e-9)
        across_links = x.T @ (links @ x) / max(links.sum(), 1)
        correlations, directions = np.linalg.eigh(whiten.T @ across_links @ whiten)
        kept = correlations[-width:].clip(0, 0.95)
        self.projection = whiten @ directions[:, -width:] * np.sqrt(kept / (1 - kept**2))

    def space(self, graph: Graph) -> Space:
        return Space(centred_embeddings(graph) @ self.projection)


def centred_embeddings(graph: Graph) -> NDArray:
    embeddings = graph.embeddings["text"]
    return unit_rows(embeddings - embeddings.mean(axis=0))
