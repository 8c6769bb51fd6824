"""Short walks and shortest paths between a pair's ends."""

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Graph
from tagboard.models.structure.anchors import anchor_blocks
from tagboard.models.structure.compiled import checked_pairs, compiled, neighbour_lists

_SEARCHES_AT_ONCE = 64  # one for each bit of a word


def walk_counts(graph: Graph, pairs: NDArray, weights: NDArray | None = None) -> NDArray:
    """[P, 3] numbers of walks of length 1, 2 and 3 between the ends.

    With `weights` [n], a walk counts as the product of the weights of the nodes that it passes through.
    """
    pairs = checked_pairs(graph, pairs)
    weights = np.ones(graph.num_nodes) if weights is None else np.array(weights, np.float64)
    if weights.shape != (graph.num_nodes,):
        raise ValueError(f"`weights` needs one number for each of the {graph.num_nodes:,} nodes.")
    counts = np.zeros((len(pairs), 3))
    for anchors, rows, slots, others in anchor_blocks(pairs, graph.num_nodes):
        counts[rows] = _count_walks(*neighbour_lists(graph), weights, anchors[slots], others)
    return counts


def distances(graph: Graph, pairs: NDArray) -> NDArray:
    """[P] lengths of the shortest paths; infinite where there is none."""
    pairs = checked_pairs(graph, pairs)
    lists = neighbour_lists(graph)
    lengths = np.empty(len(pairs))
    for anchors, rows, slots, others in anchor_blocks(pairs, _SEARCHES_AT_ONCE):
        lengths[rows] = _search(*lists, anchors, slots, others)
    return lengths


@compiled
def _count_walks(starts: NDArray, neighbours: NDArray, weights: NDArray, anchors: NDArray, others: NDArray) -> NDArray:
    counts = np.zeros((len(anchors), 3))
    two_steps = np.zeros(len(weights))
    for row in range(len(anchors)):
        anchor, other = anchors[row], others[row]
        near = neighbours[starts[anchor] : starts[anchor + 1]]
        if row == 0 or anchors[row - 1] != anchor:
            for middle in near:
                for at in range(starts[middle], starts[middle + 1]):
                    two_steps[neighbours[at]] += weights[middle]
        counts[row, 1] = two_steps[other]
        for at in range(starts[other], starts[other + 1]):
            last = neighbours[at]
            counts[row, 0] += last == anchor
            counts[row, 2] += two_steps[last] * weights[last]
        if row + 1 < len(anchors) and anchors[row + 1] != anchor:
            for middle in near:
                for at in range(starts[middle], starts[middle + 1]):
                    two_steps[neighbours[at]] = 0
    return counts


@compiled
def _search(starts: NDArray, neighbours: NDArray, anchors: NDArray, slots: NDArray, others: NDArray) -> NDArray:
    """Breadth-first from all anchors at once: bit i of a node's word says that anchor i has reached it."""
    num_nodes = len(starts) - 1
    seen = np.zeros(num_nodes, np.int64)
    fresh, next_fresh = np.zeros(num_nodes, np.int64), np.zeros(num_nodes, np.int64)
    frontier, next_frontier = np.zeros(num_nodes, np.int64), np.zeros(num_nodes, np.int64)
    for slot in range(len(anchors)):
        frontier[slot] = anchors[slot]
        seen[anchors[slot]] = fresh[anchors[slot]] = 1 << slot
    lengths = np.full(len(others), np.inf)
    size, depth, unanswered = len(anchors), 0, len(others)
    while size and unanswered:
        for row in range(len(others)):
            if fresh[others[row]] >> slots[row] & 1:
                lengths[row] = depth
                unanswered -= 1
        next_size = 0
        for node in frontier[:size]:
            for at in range(starts[node], starts[node + 1]):
                reached = neighbours[at]
                news = fresh[node] & ~seen[reached]
                if news:
                    if not next_fresh[reached]:
                        next_frontier[next_size] = reached
                        next_size += 1
                    next_fresh[reached] |= news
                    seen[reached] |= news
            fresh[node] = 0
        fresh, next_fresh, frontier, next_frontier = next_fresh, fresh, next_frontier, frontier
        size, depth = next_size, depth + 1
    return lengths
