"""Statistics of the edges alone. Nodes come in hashed order, so the first ones are a uniform sample."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

WEDGE_BUDGET = 200_000_000
PATH_BUDGET = 30_000_000  # edges followed
_WEDGES_AT_ONCE = 4_000_000
_LEVEL_COST = 2_000  # what one level of a search costs in Python, in edges


def degrees(degree: NDArray) -> dict[str, Any]:
    size, spread = len(degree), degree.std()
    log_excess = np.log((degree + 1) / (degree.min() + 1)).sum()
    return {
        "max_degree": int(degree.max()),
        "degree_gini": (2.0 * np.arange(size) - size + 1) @ np.sort(degree) / (size * degree.sum()),
        "degree_heterogeneity": np.log10(spread / degree.mean()) if spread else None,
        "power_law_alpha": 1 + size / log_excess if spread else None,
    }


def cores(adjacency: csr_array) -> dict[str, Any]:
    """Peels all nodes of too low a degree at once, round by round."""
    degree = np.diff(adjacency.indptr)
    core = np.full(len(degree), -1)
    while len(left := np.flatnonzero(core < 0)):
        level = degree[left].min()
        peeled = left[degree[left] == level]
        while len(peeled):
            core[peeled] = level
            touched, losses = np.unique(_neighbours(adjacency, peeled)[0], return_counts=True)
            degree[touched] -= losses
            peeled = touched[(degree[touched] <= level) & (core[touched] < 0)]
    return {"max_core": int(core.max()), "mean_core": core.mean()}


def triangles(adjacency: csr_array) -> dict[str, Any]:
    """Each edge points to its end of higher degree, so a triangle is met once and a hub costs nothing."""
    size, degree = adjacency.shape[0], np.diff(adjacency.indptr).astype(np.int64)
    rank, entries = degree * size + np.arange(size), adjacency.tocoo()
    up = rank[entries.row] < rank[entries.col]
    upward = csr_array((np.ones(up.sum()), (entries.row[up], entries.col[up])), shape=adjacency.shape)
    wedges = degree * (degree - 1) / 2
    share = 1 / np.maximum(wedges, 1)  # what one triangle adds to a node's clustering
    work = np.cumsum(upward @ np.diff(upward.indptr))
    counted = max(int(work.searchsorted(WEDGE_BUDGET, "right")), 1)
    cuts = work.searchsorted(np.arange(_WEDGES_AT_ONCE, work[counted - 1], _WEDGES_AT_ONCE))
    count = clustering = 0.0
    for rows in np.split(np.arange(counted), cuts):
        block = upward[rows]
        closed = (block @ upward).multiply(block)
        by_middle = (block.multiply(share).tocsr() @ upward).multiply(block)
        count += closed.sum()
        clustering += closed.sum(axis=1) @ share[rows] + (closed @ share).sum() + by_middle.sum()
    count *= size / counted
    return {
        "triangles": round(count),
        "mean_clustering": min(clustering / counted, 1.0),
        "transitivity": min(3 * count / wedges.sum(), 1.0) if wedges.any() else None,
        "triangles_sampled": counted < size,
    }


def paths(adjacency: csr_array) -> dict[str, Any]:
    """Over the pairs that a path joins. A sampled diameter is a lower bound."""
    components, component = connected_components(adjacency, directed=False)
    sources = np.flatnonzero(np.diff(adjacency.indptr))
    pairs = length = diameter = work = searched = 0
    while searched < len(sources) and work < PATH_BUDGET:
        found, cost = _search(adjacency, sources[searched : searched + 64])
        pairs += sum(found)
        length += sum(distance * count for distance, count in enumerate(found, 1))
        diameter, work, searched = max(diameter, len(found)), work + cost, searched + 64
    return {
        "components": int(components),
        "largest_component_nodes": int(np.bincount(component).max()),
        "mean_shortest_path": length / pairs,
        "diameter": diameter,
        "paths_sampled": searched < len(sources),
    }


def _search(adjacency: csr_array, sources: NDArray) -> tuple[list[int], int]:
    """Breadth first from 64 nodes at once, a bit for each: the pairs at distance 1, 2 ..., and the work."""
    seen = np.zeros(adjacency.shape[0], np.uint64)
    place = np.empty(len(seen), np.int64)
    frontier, bits = sources, np.uint64(1) << np.arange(len(sources), dtype=np.uint64)
    seen[frontier] = bits
    found: list[int] = []
    work = len(seen) // 8
    while True:
        reached, counts = _neighbours(adjacency, frontier)
        work += len(reached) + _LEVEL_COST
        arriving = np.repeat(bits, counts) & ~seen[reached]
        reached, arriving = reached[arriving != 0], arriving[arriving != 0]
        if not len(reached):
            return found, work
        place[reached] = positions = np.arange(len(reached))
        frontier = reached[place[reached] == positions]  # each node once, without sorting
        before = seen[frontier]
        np.bitwise_or.at(seen, reached, arriving)
        bits = seen[frontier] ^ before
        found.append(int(np.bitwise_count(bits).sum()))


def _neighbours(adjacency: csr_array, nodes: NDArray) -> tuple[NDArray, NDArray]:
    """Their neighbours end to end, and how many each has. Slicing the matrix costs ten times more per call."""
    ends = adjacency.indptr[nodes + 1]
    counts = ends - adjacency.indptr[nodes]
    total = counts.cumsum()
    return adjacency.indices[np.arange(total[-1]) + np.repeat(ends - total, counts)], counts
