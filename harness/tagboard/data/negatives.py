"""Uniform negatives: the shared pools, and the lists of each positive."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.data.draws import Stream
from tagboard.errors import TagboardError

LIST_LENGTH = 250
_COLUMN_ATTEMPTS = 100
_SELF_PAIRS = 2**62


def pair_keys(pairs: NDArray) -> NDArray:
    """Each unordered pair's position in the sequence 0-1, 0-2, 1-2, 0-3 ... Self-pairs come after all others."""
    first, second = pairs[..., 0].astype(np.int64), pairs[..., 1].astype(np.int64)
    high = np.maximum(first, second)
    return np.where(first == second, _SELF_PAIRS + high, high * (high - 1) // 2 + np.minimum(first, second))


def pairs_of(keys: NDArray) -> NDArray:
    """The inverse of `pair_keys`, smaller node first."""
    high = ((1 + np.sqrt(8.0 * keys + 1)) / 2).astype(np.int64)
    high -= high * (high - 1) // 2 > keys  # the root can round up on very large graphs
    pairs = np.stack([keys - high * (high - 1) // 2, high], axis=-1)
    alone = keys >= _SELF_PAIRS
    pairs[alone] = keys[alone][:, None] - _SELF_PAIRS
    return pairs


def _draw_outside(excluded: NDArray, limit: int, size: int, stream: Stream) -> NDArray:
    """Up to `size` distinct uniform numbers below `limit` that are not among the sorted `excluded`."""
    ranks = stream.distinct(limit - len(excluded), size)
    return ranks + np.searchsorted(excluded - np.arange(len(excluded)), ranks, "right")


def uniform_non_edges(edges: NDArray, num_nodes: int, size: int, stream: Stream) -> NDArray:
    """`size` distinct pairs, none of them an edge or a self-pair."""
    all_pairs = num_nodes * (num_nodes - 1) // 2
    if all_pairs - len(edges) < size:
        raise TagboardError(
            f"Link prediction needs {size:,} negatives here, but only {all_pairs - len(edges):,} pairs of nodes "
            "are not edges. The graph is too dense: use `--task node`, or a larger or sparser graph."
        )
    return pairs_of(_draw_outside(np.sort(pair_keys(edges)), all_pairs, size, stream))


def crossing_non_edges(edges: NDArray, sides: list[NDArray], size: int, stream: Stream) -> NDArray:
    """`size` distinct pairs of a node from each of the sorted `sides`, none of them among `edges`, which are such."""
    left, right = sides
    if (free := len(left) * len(right) - len(edges)) < size:
        raise TagboardError(
            f"Link prediction needs {size:,} negatives here, but only {free:,} pairs across the graph's two sides "
            "are not edges. Use `--task node`, or a larger or sparser graph."
        )
    taken = np.sort(left.searchsorted(edges[:, 0]) * len(right) + right.searchsorted(edges[:, 1]))
    rows, columns = np.divmod(_draw_outside(taken, len(left) * len(right), size, stream), len(right))
    return np.column_stack([left[rows], right[columns]])


def column_non_edges(positives: NDArray, forbidden: NDArray, stream: Stream) -> NDArray:
    """For each positive, a distinct pair with one end replaced by a node from the same column.

    A positive for which none is found goes without.
    """
    taken = np.sort(pair_keys(forbidden))
    pool, waiting = [], np.arange(len(positives))
    for attempt in range(_COLUMN_ATTEMPTS):
        column = stream.branch("column").below(2, waiting, attempt)
        donor = stream.branch("donor").below(len(positives), waiting, attempt)
        pairs = positives[waiting]
        pairs[np.arange(len(waiting)), column] = positives[donor, column]
        keys = pair_keys(pairs)
        is_free = taken[np.minimum(taken.searchsorted(keys), len(taken) - 1)] != keys
        usable = np.flatnonzero(is_free & (pairs[:, 0] != pairs[:, 1]))
        new_keys, first = np.unique(keys[usable], return_index=True)
        pool.append(pairs[usable[first]])
        taken = np.insert(taken, taken.searchsorted(new_keys), new_keys)
        waiting = np.delete(waiting, usable[first])
        if not len(waiting):
            break
    if len(waiting) == len(positives):
        raise TagboardError(
            f"The given split needs {len(positives):,} negatives for one part, but 0 can be made by swapping the "
            "ends of its edges. Give that part more edges, or import the graph without its split column."
        )
    return np.concatenate(pool)


def kept_ends(positives: NDArray, known: csr_array) -> Iterator[tuple[int, int, NDArray]]:
    """For each end of each positive: its row, its column, and the sorted nodes that cannot be its negatives."""
    for (row, column), node in np.ndenumerate(positives):
        neighbours = known.indices[known.indptr[node] : known.indptr[node + 1]]
        yield row, column, np.insert(neighbours, neighbours.searchsorted(node), node)


def uniform_lists(positives: NDArray, known: csr_array, columns: list[NDArray] | None, stream: Stream) -> NDArray:
    """[P, 2, LIST_LENGTH]: non-neighbours of each end, padded with -1.

    With `columns`, the sorted nodes of each side or of each column of a given split, they come from the other end's.
    """
    lists = np.full((len(positives), 2, LIST_LENGTH), -1, np.int64)
    for row, column, excluded in kept_ends(positives, known):
        draw = stream.branch(row, column)
        if columns is None:
            drawn = _draw_outside(excluded, known.shape[0], LIST_LENGTH, draw)
        else:
            others = columns[1 - column]
            places = others.searchsorted(excluded)
            places = places[others.take(places, mode="clip") == excluded]
            drawn = others[_draw_outside(places, len(others), LIST_LENGTH, draw)]
        lists[row, column, : len(drawn)] = drawn
    return lists


def list_keys(positives: NDArray, lists: NDArray) -> NDArray:
    """[P, 1 + 2 LIST_LENGTH] pair keys: each positive, then its negatives; -1 where there is none."""
    kept = np.broadcast_to(positives[:, :, None], lists.shape)
    negatives = np.where(lists < 0, -1, pair_keys(np.stack([kept, lists], axis=-1)))
    return np.column_stack([pair_keys(positives), negatives.reshape(len(positives), -1)])


def given_list_keys(positives: NDArray, lists: NDArray) -> NDArray:
    """[P, 1 + K] pair keys: each positive, then its row of the given `lists` [P, K, 2]."""
    return np.column_stack([pair_keys(positives), pair_keys(lists)])


def shuffled_pairs(tables: list[NDArray], stream: Stream) -> tuple[NDArray, list[NDArray]]:
    """Every pair that tables of keys name, once, shuffled and in random orientation; and the tables as rows of it."""
    flat = np.concatenate([table.ravel() for table in tables])
    keys, positions = np.unique(flat[flat >= 0], return_inverse=True)
    order = stream.branch("order").order(keys)
    pairs = pairs_of(keys[order])
    flipped = stream.branch("orientation").below(2, keys[order]) == 1
    pairs[flipped] = pairs[flipped, ::-1]
    row_of = np.empty(len(keys), np.int32)
    row_of[order] = np.arange(len(keys))
    rows = np.full(len(flat), -1, np.int32)
    rows[flat >= 0] = row_of[positions]
    parts = np.split(rows, np.cumsum([table.size for table in tables])[:-1])
    return pairs, [part.reshape(table.shape) for part, table in zip(parts, tables, strict=True)]
