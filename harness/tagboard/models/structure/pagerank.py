"""Personalised PageRank between a pair's ends."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from tagboard.contract import Graph
from tagboard.models.structure.anchors import anchor_blocks
from tagboard.models.structure.compiled import checked_pairs, compiled, neighbour_lists

_ANCHORS_AT_ONCE = 32


def personalised_pagerank(graph: Graph, pairs: NDArray, damping: float = 0.85, tolerance: float = 1e-4) -> NDArray:
    """[P, 2]: π_u(v) and π_v(u), where π_u is the PageRank of a walk that restarts at u.

    On an undirected graph π_u(v) / deg(v) = π_v(u) / deg(u), so one solve from either end gives both. That
    ratio is right to within `tolerance` / sqrt(deg(u) deg(v)). A node without edges has no rank anywhere.
    """
    if not (0 < damping < 1 and 0 < tolerance < 1):
        raise ValueError("`damping` and `tolerance` must lie between 0 and 1.")
    pairs = checked_pairs(graph, pairs)
    _, component = connected_components(graph.adjacency, connection="strong")
    joined = np.flatnonzero(component[pairs[:, 0]] == component[pairs[:, 1]])
    lists = neighbour_lists(graph)
    factors = _chebyshev_factors(damping, tolerance)
    work = _aligned((2, graph.num_nodes, _ANCHORS_AT_ONCE))
    per_degree = np.zeros(len(pairs))
    for anchors, rows, slots, others in anchor_blocks(pairs[joined], _ANCHORS_AT_ONCE):
        per_degree[joined[rows]] = _solve(*lists, anchors, damping, factors, work)[others, slots]
    return per_degree.clip(0)[:, None] * graph.degrees[pairs[:, ::-1]]


def _aligned(shape: tuple[int, ...]) -> NDArray:
    """float32 that starts on a cache line: the solver waits on memory, and reads whole lines."""
    spare = np.empty(math.prod(shape) + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: math.prod(shape)].reshape(shape)


def _chebyshev_factors(damping: float, tolerance: float) -> NDArray:
    """Over-relaxing each step by these shrinks the error by 0.56 a step where plain iteration gives 0.85."""
    rate = damping / (1 + math.sqrt(1 - damping**2))
    factors = [1.0, 2 / (2 - damping**2)]
    while 2 * rate ** len(factors) > tolerance:
        factors.append(4 / (4 - damping**2 * factors[-1]))
    return np.array(factors, np.float32)


@compiled
def _solve(
    starts: NDArray, neighbours: NDArray, anchors: NDArray, damping: float, factors: NDArray, work: NDArray
) -> NDArray:
    """Column i solves y = D⁻¹ (damping A y + (1 - damping) e), with e marking anchor i."""
    work.fill(0)
    current, previous = work[0], work[1]
    width = work.shape[2]
    total = np.zeros(width, np.float32)
    for step, factor in enumerate(factors):
        kept = np.float32(1 - factor)
        for node in range(len(current) if step else 0):  # the first step has nothing to spread yet
            at, end = np.int64(starts[node]), np.int64(starts[node + 1])
            if at == end:
                continue
            share = np.float32(factor * damping / (end - at))
            while at + 4 <= end:  # four rows a pass, so that `total` is read and written less often
                a, b, c, d = neighbours[at], neighbours[at + 1], neighbours[at + 2], neighbours[at + 3]
                for lane in range(width):
                    total[lane] += current[a, lane] + current[b, lane] + current[c, lane] + current[d, lane]
                at += 4
            for rest in range(at, end):
                a = neighbours[rest]
                for lane in range(width):
                    total[lane] += current[a, lane]
            for lane in range(width):
                previous[node, lane] = kept * previous[node, lane] + share * total[lane]
                total[lane] = 0
        for lane, anchor in enumerate(anchors):
            degree = starts[anchor + 1] - starts[anchor]
            if degree:
                previous[anchor, lane] += factor * (1 - damping) / degree
        current, previous = previous, current
    return current
