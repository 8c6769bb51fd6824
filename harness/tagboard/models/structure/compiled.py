"""Machine code for the loops that NumPy cannot express."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Graph

# Sums may be reordered and fused, which lets them run on vector units; NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles on the first call, and keeps the result on disk if there is anywhere to write."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        return numba.njit(**_OPTIONS)(function)


def neighbour_lists(graph: Graph) -> tuple[NDArray, NDArray]:
    """Node u's neighbours are `neighbours[starts[u] : starts[u + 1]]`, ascending.

    The types are fixed, so that each loop is compiled once. Unsigned indices need no test for wrap-around.
    """
    return graph.adjacency.indptr.astype(np.uint64), graph.adjacency.indices.astype(np.uint32)


def checked_pairs(graph: Graph, pairs: NDArray) -> NDArray:
    """`pairs` as int64 [P, 2]. Compiled loops check no bounds, so every pair comes through here."""
    pairs = np.array(pairs, np.int64, order="C")
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError(f"Pairs must have the shape [P, 2], not {list(pairs.shape)}.")
    if pairs.size and not 0 <= pairs.min() <= pairs.max() < graph.num_nodes:
        raise IndexError(f"Pairs must name nodes from 0 to {graph.num_nodes - 1}.")
    return pairs
