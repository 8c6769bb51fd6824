"""What speaks for or against a link, as a row of numbers for each pair."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from spaces import SHARPNESS, Space, Vectors, unit_rows

from tagboard import Graph
from tagboard.models import GraphView, common_neighbours, neighbour_similarities, pair_similarities, walk_counts

CHUNK = 16_384


class Evidence:
    """Pair features on one graph. Without `use_edges`, none of them reads an edge."""

    def __init__(self, graph: Graph, spaces: list[Space], use_edges: bool) -> None:
        self.graph, self.spaces, self.use_edges = graph, spaces, use_edges
        self.lengths = graph.word_counts.sum(axis=1)
        # The better known end comes first, so a row is the same in either orientation.
        keys = (self.lengths, graph.degrees) if use_edges else (self.lengths,)
        self.precedence = np.lexsort(keys).argsort()
        if use_edges:
            self.component = connected_components(graph.adjacency, connection="strong")[1]
            self.spread = GraphView(graph).normalized.matrix
            self.surroundings = [unit_rows(vectors) for space in spaces for vectors in self._smoothed(space)]

    def _smoothed(self, space: Space) -> Iterator[Vectors]:
        """Each text mixed with its neighbours' and, if dense, with those up to three hops away."""
        yield (near := self.spread @ space.vectors)
        if isinstance(near, np.ndarray):
            yield self.spread @ (self.spread @ near)

    def in_chunks(self, pairs: NDArray) -> Iterator[tuple[NDArray, NDArray]]:
        """Positions in `pairs`, and their float32 features. Pairs that share an end come together."""
        pairs = np.take_along_axis(pairs, np.argsort(-self.precedence[pairs], axis=1), axis=1)
        order = np.argsort(pairs[:, 0], kind="stable")
        for start in range(0, len(pairs), CHUNK):
            rows = order[start : start + CHUNK]
            yield rows, np.column_stack(list(self._columns(pairs[rows]))).astype(np.float32, copy=False)

    def _columns(self, pairs: NDArray) -> Iterator[NDArray]:
        yield np.log1p(self.lengths[pairs])
        for space in self.spaces:
            yield from self._likeness(space, pairs)
        if self.use_edges:
            shared = common_neighbours(self.graph, pairs)
            yield from self._structure(pairs)
            yield from (pair_similarities(self.graph, vectors, pairs) for vectors in self.surroundings)
            for space in self.spaces:
                yield self._like_common_neighbours(space, pairs, shared)
                yield from self._like_neighbours(space, pairs)
                yield from self._like_neighbours(space, pairs[:, ::-1])

    def _likeness(self, space: Space, pairs: NDArray) -> Iterator[NDArray]:
        """The cosine of the two texts, and how unusual it is for each of them."""
        yield (cosines := pair_similarities(self.graph, space.vectors, pairs))
        for ends in pairs.T:
            mean, spread, soft_maximum = space.background(ends)
            yield from (np.arcsinh((cosines - mean) / spread), cosines - soft_maximum)

    def _structure(self, pairs: NDArray) -> Iterator[NDArray]:
        degrees, components = self.graph.degrees, self.component[pairs]
        yield from (np.log(degrees[pairs] + 0.5), degrees[pairs] == 0)
        yield from (np.bincount(self.component)[components] ** -0.5, components[:, 0] == components[:, 1])
        # Walks of two and three steps, ever more discounted for passing through hubs. The factors bring a
        # typical count to about 1, where the logarithm begins to bend.
        for power, factor in [(0, 1), (0.5, 10), (1, 100)]:
            yield np.log1p(factor * walk_counts(self.graph, pairs, degrees.clip(1) ** -float(power))[:, 1:])

    def _like_common_neighbours(self, space: Space, pairs: NDArray, shared: csr_array) -> NDArray:
        """Common neighbours, each weighted by how like both ends its text is."""
        rows, nodes = shared.nonzero()
        first, second = (
            pair_similarities(self.graph, space.vectors, np.stack([ends[rows], nodes], 1)).clip(0) for ends in pairs.T
        )
        return np.log1p(100 * np.bincount(rows, first * second / np.sqrt(self.graph.degrees[nodes]), len(pairs)))

    def _like_neighbours(self, space: Space, pairs: NDArray) -> Iterator[NDArray]:
        """How like the first end's text those of the second end's neighbours are."""
        around, degrees = neighbour_similarities(self.graph, space.vectors, pairs), self.graph.degrees
        yield _by_row(np.add, around, around.data) / degrees[pairs[:, 1]].clip(1)
        yield _by_row(np.maximum, around, around.data)
        votes, usual = np.exp(SHARPNESS * around.data), np.exp(SHARPNESS * space.background(pairs[:, 0])[2])
        for weighted in (votes, votes / degrees.astype(np.float32)[around.indices]):
            yield np.log1p(_by_row(np.add, around, weighted) / usual / 10)


def _by_row(combine: np.ufunc, matrix: csr_array, values: NDArray) -> NDArray:
    """Combines the `values` of each row's stored entries; 0 for a row that has none."""
    filled = np.diff(matrix.indptr) > 0
    combined = np.zeros(len(filled), np.float32)
    combined[filled] = combine.reduceat(values, matrix.indptr[:-1][filled])
    return combined
