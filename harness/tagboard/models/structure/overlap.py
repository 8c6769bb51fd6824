"""What the neighbourhoods of a pair's two ends have in common."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.contract import Graph
from tagboard.models.structure.compiled import checked_pairs, compiled, neighbour_lists


def common_neighbours(graph: Graph, pairs: NDArray) -> csr_array:
    """Sparse float32 [P, n]: 1 where a node is a neighbour of both ends. `@ weights` sums over them."""
    ends, shared = _intersect(*neighbour_lists(graph), checked_pairs(graph, pairs))
    return csr_array((np.ones(len(shared), np.float32), shared, ends), shape=(len(pairs), graph.num_nodes))


def adamic_adar(graph: Graph, pairs: NDArray) -> NDArray:
    """[P] sums of 1 / ln deg(w) over the common neighbours w."""
    return common_neighbours(graph, pairs) @ (1 / np.log(graph.degrees.clip(2)))


def resource_allocation(graph: Graph, pairs: NDArray) -> NDArray:
    """[P] sums of 1 / deg(w) over the common neighbours w."""
    return common_neighbours(graph, pairs) @ (1 / graph.degrees.clip(1))


@compiled
def _intersect(starts: NDArray, neighbours: NDArray, pairs: NDArray) -> tuple[NDArray, NDArray]:
    """Looks the shorter list up in the longer one, so that a hub costs the logarithm of its degree."""
    ends = np.zeros(len(pairs) + 1, np.int64)
    shared = []
    for row in range(len(pairs)):
        u, v = pairs[row, 0], pairs[row, 1]
        if starts[u + 1] - starts[u] > starts[v + 1] - starts[v]:
            u, v = v, u
        for at in range(starts[u], starts[u + 1]):
            if is_neighbour(starts, neighbours, v, neighbours[at]):
                shared.append(np.int64(neighbours[at]))
        ends[row + 1] = len(shared)
    return ends, np.array(shared)


@compiled
def is_neighbour(starts: NDArray, neighbours: NDArray, node: int, other: int) -> bool:
    """A binary search, for use inside compiled loops."""
    low, count = np.int64(starts[node]), np.int64(starts[node + 1] - starts[node])
    while count > 1:
        half = count >> 1
        low += half * (neighbours[low + half] <= other)
        count -= half
    return bool(count == 1 and neighbours[low] == other)
