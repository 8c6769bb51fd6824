"""MinHash and HyperLogLog sketches of each node's surroundings (Chamberlain et al., 2023)."""

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Graph
from tagboard.models.structure.compiled import checked_pairs, compiled, neighbour_lists

_HALVINGS = 0.5 ** np.arange(256)


class Sketches:
    """Estimates how many nodes lie at each pair of distances from two ends, at a cost that no degree affects.

    A node's ball of radius r holds the nodes within r hops, itself included.
    """

    def __init__(self, graph: Graph, hops: int = 2, hashes: int = 128, registers: int = 256) -> None:
        if min(hops, hashes) < 1 or registers < 128:
            raise ValueError("`hops` and `hashes` must be at least 1, and `registers` at least 128.")
        self.graph = graph
        n, rng = graph.num_nodes, np.random.default_rng(0)  # a fixed table of draws is an ideal hash function
        # Both sketches spread by maximum: the largest of random hashes serves as well as the smallest.
        own_hashes = rng.integers(2**32, size=(n, hashes), dtype=np.uint32)
        own_registers = np.zeros((n, registers), np.uint8)
        own_registers[np.arange(n), rng.integers(registers, size=n)] = rng.geometric(0.5, n)
        self._hashes = _spread(*neighbour_lists(graph), own_hashes, hops)
        self._registers = _spread(*neighbour_lists(graph), own_registers, hops)
        self.ball_sizes: NDArray = _ball_sizes(self._registers)
        """[n, hops]."""

    def intersections(self, pairs: NDArray) -> NDArray:
        """[P, hops, hops]: at [a - 1, b - 1], the nodes within a hops of u and within b of v."""
        return _intersections(self._hashes, self._registers, checked_pairs(self.graph, pairs))

    def distance_counts(self, pairs: NDArray) -> NDArray:
        """float32 [P, k (k + 2)] for k hops. An end counts as one hop from itself.

        First the k × k counts of nodes a hops from u and b from v, row by row. Then, for a = 1 ... k, those
        a hops from u and more than k from v; then the same from v.
        """
        exactly = _rings(_rings(self.intersections(pairs), axis=1), axis=2)
        rings = _rings(self.ball_sizes[pairs], axis=2)
        only_u, only_v = rings[:, 0] - exactly.sum(axis=2), rings[:, 1] - exactly.sum(axis=1)
        return np.hstack([*exactly.swapaxes(0, 1), only_u, only_v])


def _rings(balls: NDArray, axis: int) -> NDArray:
    return np.diff(balls, axis=axis, prepend=np.float32(0))


@compiled
def _spread(starts: NDArray, neighbours: NDArray, own: NDArray, hops: int) -> NDArray:
    """[hops, n, width]: the elementwise maximum of `own` over each ball."""
    balls = np.empty((hops, *own.shape), own.dtype)
    for hop in range(hops):
        inner, outer = balls[hop - 1] if hop else own, balls[hop]
        for node in range(len(own)):
            for lane in range(own.shape[1]):
                outer[node, lane] = inner[node, lane]
            for other in neighbours[starts[node] : starts[node + 1]]:
                for lane in range(own.shape[1]):
                    outer[node, lane] = max(outer[node, lane], inner[other, lane])
    return balls


@compiled
def _union_size(first: NDArray, second: NDArray) -> float:
    """HyperLogLog's estimate (Flajolet et al., 2007). Small sets are counted by their empty registers."""
    size, empty = len(first), 0
    for lane in range(size):
        empty += (first[lane] | second[lane]) == 0
    if empty and np.log(size / empty) <= 2.5:
        return size * np.log(size / empty)
    harmonic = 0.0
    for lane in range(size):
        harmonic += _HALVINGS[max(first[lane], second[lane])]
    return 0.7213 / (1 + 1.079 / size) * size * size / harmonic


@compiled
def _ball_sizes(registers: NDArray) -> NDArray:
    sizes = np.empty((registers.shape[1], len(registers)), np.float32)
    for hop in range(len(registers)):
        for node in range(len(sizes)):
            sizes[node, hop] = _union_size(registers[hop, node], registers[hop, node])
    return sizes


@compiled
def _intersections(hashes: NDArray, registers: NDArray, pairs: NDArray) -> NDArray:
    hops, _, width = hashes.shape
    sizes = np.zeros((len(pairs), hops, hops), np.float32)
    for row in range(len(pairs)):
        u, v = pairs[row, 0], pairs[row, 1]
        for a in range(hops):
            for b in range(hops):
                agreeing = 0
                for lane in range(width):
                    agreeing += hashes[a, u, lane] == hashes[b, v, lane]
                if agreeing:
                    sizes[row, a, b] = agreeing / width * _union_size(registers[a, u], registers[b, v])
    return sizes
