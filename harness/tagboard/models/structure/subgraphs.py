"""Enclosing subgraphs with double-radius labels (Zhang and Chen, 2018), many pairs at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.contract import Graph
from tagboard.models.structure.compiled import checked_pairs, compiled, neighbour_lists


class Subgraphs(NamedTuple):
    """P subgraphs side by side, with N rows in all. Each starts with its pair, the smaller node first."""

    bounds: NDArray
    """[P + 1]: subgraph i has the rows from `bounds[i]` up to `bounds[i + 1]`."""
    nodes: NDArray
    """[N]: each row's node in the whole graph."""
    labels: NDArray
    """[N]: 1 for the pair, 0 for a node that cannot reach both ends, and larger for nodes further away."""
    adjacency: csr_array
    """[N, N], block-diagonal, without the pairs' own edges: Â, the symmetric normalisation with self-loops."""


def enclosing_subgraphs(graph: Graph, pairs: NDArray, hops: int = 2, nodes_per_hop: int = 100) -> Subgraphs:
    """The nodes within `hops` of either end. Where a hop adds too many, a hash of pair and node chooses.

    A subgraph is the same in either orientation, and whether or not the graph holds the pair's own edge.
    """
    if min(hops, nodes_per_hop) < 1:
        raise ValueError("`hops` and `nodes_per_hop` must be at least 1.")
    pairs = np.sort(checked_pairs(graph, pairs), axis=1)
    starts, neighbours = neighbour_lists(graph)
    bounds, nodes = _gather(starts, neighbours, pairs, hops, min(nodes_per_hop, graph.num_nodes))
    rows, columns, weights = _induce(starts, neighbours, bounds, nodes)
    adjacency = csr_array((weights, columns, rows), shape=(len(nodes), len(nodes)))
    return Subgraphs(bounds, nodes, _double_radius_labels(rows, columns, bounds), adjacency)


@compiled
def _gather(starts: NDArray, neighbours: NDArray, pairs: NDArray, hops: int, cap: int) -> tuple[NDArray, NDArray]:
    num_nodes = len(starts) - 1
    bounds = np.zeros(len(pairs) + 1, np.int64)
    nodes = np.empty(len(pairs) * (2 + min(hops * cap, num_nodes)), np.int64)
    met_by = np.zeros(num_nodes, np.int32)
    fringe = np.empty(num_nodes + 1, np.int64)
    for row in range(len(pairs)):
        u, v = pairs[row, 0], pairs[row, 1]
        low, high = bounds[row], bounds[row] + 2
        nodes[low], nodes[low + 1] = u, v
        met_by[u] = met_by[v] = row + 1
        for _ in range(hops):
            found = 0
            for node in nodes[low:high]:
                for at in range(starts[node], starts[node + 1]):
                    fringe[found] = neighbours[at]
                    found += met_by[neighbours[at]] != row + 1
                    met_by[neighbours[at]] = row + 1
            low, high = high, high + min(found, cap)
            for place in range(high - low):
                if found > cap:  # the first steps of a shuffle
                    pick = place + _hash(u * num_nodes + v, high - bounds[row], place) % (found - place)
                    fringe[place], fringe[pick] = fringe[pick], fringe[place]
                nodes[low + place] = fringe[place]
        bounds[row + 1] = high
    return bounds, nodes[: bounds[-1]]


@compiled
def _hash(pair: int, hop: int, place: int) -> int:
    mixed = pair
    for part in (hop, place, 0):
        mixed = (mixed ^ (mixed >> 29) ^ part) * 0x2545F4914F6CDD1D
    return (mixed >> 32) & 0x7FFFFFFF


@compiled
def _induce(starts: NDArray, neighbours: NDArray, bounds: NDArray, nodes: NDArray) -> tuple[NDArray, ...]:
    room = np.int64(1)
    for pair in range(len(bounds) - 1):
        for node in nodes[bounds[pair] : bounds[pair + 1]]:
            room += 1 + min(np.int64(starts[node + 1] - starts[node]), bounds[pair + 1] - bounds[pair])
    rows, columns = np.zeros(len(nodes) + 1, np.int32), np.empty(room, np.int32)
    row_of = np.full(len(starts) - 1, -1, np.int32)
    used = 0
    for pair in range(len(bounds) - 1):
        first = bounds[pair]
        for row in range(first, bounds[pair + 1]):
            row_of[nodes[row]] = row
        for row in range(first, bounds[pair + 1]):
            lowest = first + 2 if row < first + 2 else first  # the ends do not see each other
            columns[used] = row
            used += 1
            for at in range(starts[nodes[row]], starts[nodes[row] + 1]):
                column = row_of[neighbours[at]]
                columns[used] = column
                used += column >= lowest
            rows[row + 1] = used
    scale, weights = np.empty(len(nodes), np.float32), np.empty(used, np.float32)
    for row in range(len(nodes)):
        scale[row] = 1 / np.sqrt(np.float32(rows[row + 1] - rows[row]))
    for row in range(len(nodes)):
        for at in range(rows[row], rows[row + 1]):
            weights[at] = scale[row] * scale[columns[at]]
    return rows, columns[:used], weights


@compiled
def _double_radius_labels(rows: NDArray, columns: NDArray, bounds: NDArray) -> NDArray:
    steps = np.full((2, bounds[-1]), -1, np.int32)
    queue = np.empty(bounds[-1], np.int32)
    for first in bounds[:-1]:
        for end in range(2):
            steps[end, first] = steps[end, first + 1] = 0  # so no path leads through the other end
            queue[0], done, waiting = first + end, 0, 1
            while done < waiting:
                row = queue[done]
                done += 1
                for at in range(rows[row], rows[row + 1]):
                    if steps[end, columns[at]] < 0:
                        steps[end, columns[at]] = steps[end, row] + 1
                        queue[waiting] = columns[at]
                        waiting += 1
    labels = np.zeros(bounds[-1], np.int64)
    for row in range(len(labels)):
        nearer, total = min(steps[0, row], steps[1, row]), steps[0, row] + steps[1, row]
        if nearer >= 0:
            labels[row] = 1 + nearer + total // 2 * (total // 2 + total % 2 - 1)
    return labels
