"""For each source, the nodes that are worth scoring. The work per source is bounded, whatever the graph's size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from tagboard.contract import Graph

_TELLING_WORDS, _NODES_PER_WORD, _NEIGHBOURS = 24, 300, 300
_VOTERS = 30
_SOURCES_AT_A_TIME = 512
_SMOOTHING = 10  # of reciprocal-rank fusion


class Shortlist:
    """Joins four rankings: shared neighbours, shared rare words, the neighbours of the nodes at the top of those two,
    and degree."""

    def __init__(self, graph: Graph) -> None:
        self.adjacency, degrees = graph.adjacency, graph.degrees
        counts = graph.word_counts
        uses = np.bincount(counts.indices, minlength=counts.shape[1])
        weights = counts.log1p() @ diags_array(np.where(uses > 1, np.log((1 + graph.num_nodes) / (1 + uses)), 0))
        weights = diags_array(1 / np.maximum(np.sqrt((weights * weights).sum(axis=1)), 1e-9)) @ weights
        self.words = _heaviest(weights.tocsr(), _TELLING_WORDS)
        self.users = _heaviest(self.words.T.tocsr(), _NODES_PER_WORD)
        # Of a hub's neighbours, the best linked stand for the rest.
        self.neighbours = _heaviest((self.adjacency @ diags_array(degrees + 1.0)).tocsr(), _NEIGHBOURS).sign()
        self.shares = (diags_array(1 / np.maximum(degrees, 1)) @ self.neighbours).tocsr()
        self.by_degree = np.argsort(-degrees, kind="stable")

    def rows(self, sources: NDArray, allowed: NDArray, size: int) -> Iterator[NDArray]:
        """Up to `size` of the `allowed` nodes for each source, without itself and its neighbours."""
        popular, is_open = self.by_degree[allowed[self.by_degree]], allowed.copy()
        for start in range(0, len(sources), _SOURCES_AT_A_TIME):
            some = sources[start : start + _SOURCES_AT_A_TIME]
            close, alike = self.neighbours[some] @ self.shares, self.words[some] @ self.users
            voters = _unit_rows(_heaviest(close, _VOTERS)) + _unit_rows(_heaviest(alike, _VOTERS))
            rankings = (close, alike, (voters @ self.neighbours).tocsr())
            for row, source in enumerate(some):
                closed = np.append(_row(self.adjacency, source)[0], source)
                is_open[closed] = False
                lists = [_best(*_row(ranking, row), is_open, size) for ranking in rankings]
                hubs = popular[: size + len(closed)]
                yield _fused([*lists, hubs[is_open[hubs]]], (1, 1, 1, 0.3), size)
                is_open[closed] = allowed[closed]


def _row(matrix: csr_array, row: int) -> tuple[NDArray, NDArray]:
    places = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[places], matrix.data[places]


def _best(nodes: NDArray, scores: NDArray, is_open: NDArray, size: int) -> NDArray:
    nodes, scores = nodes[kept := is_open[nodes]], scores[kept]
    top = np.argpartition(-scores, size)[:size] if len(nodes) > size else np.arange(len(nodes))
    return nodes[top[np.argsort(-scores[top], kind="stable")]]


def _fused(lists: list[NDArray], weights: tuple[float, ...], size: int) -> NDArray:
    nodes, places = np.unique(np.concatenate(lists), return_inverse=True)
    votes = [weight / (_SMOOTHING + np.arange(len(each))) for each, weight in zip(lists, weights, strict=True)]
    return nodes[np.argsort(-np.bincount(places, np.concatenate(votes)), kind="stable")[:size]]


def _heaviest(matrix: csr_array, count: int) -> csr_array:
    """With only the largest values of each row."""
    matrix = matrix.copy()
    for row in np.flatnonzero(np.diff(matrix.indptr) > count).tolist():
        values = _row(matrix, row)[1]
        values[np.argpartition(values, -count)[:-count]] = 0
    matrix.eliminate_zeros()
    return matrix


def _unit_rows(matrix: csr_array) -> csr_array:
    return diags_array(1 / np.maximum(matrix.sum(axis=1), 1e-12)) @ matrix
