"""Negatives that come with a dataset. They are kept as they are, in an order that no file's order changes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagboard.data.negatives import pair_keys, pairs_of

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset


def with_pool(dataset: Dataset, part: str, pairs: NDArray) -> Dataset:
    """`pairs` [N, 2] of node numbers become the pool of the part "valid" or "test"."""
    return replace(dataset, given_pools={**dataset.given_pools, part: _ordered(pairs)})


def with_lists(dataset: Dataset, part: str, positives: NDArray, lists: NDArray) -> Dataset:
    """Row p of `lists` [P, K, 2] holds the negatives of row p of `positives` [P, 2], which cover the part.

    An edge that is listed twice keeps its first list, and a row that is no edge of the part loses its own.
    """
    keys, first_rows = np.unique(pair_keys(positives), return_index=True)
    rows = first_rows[keys.searchsorted(pair_keys(dataset.edges[dataset.in_part(part)]))]
    return replace(dataset, given_lists={**dataset.given_lists, part: _ordered(lists[rows])})


def _ordered(pairs: NDArray) -> NDArray:
    return pairs_of(np.sort(pair_keys(pairs))).astype(np.int32)


def described(dataset: Dataset) -> Iterator[str]:
    """A sentence for each pool and each set of lists, with what is odd about it."""
    for part in ("valid", "test"):
        if (pool := dataset.given_pools.get(part)) is not None:
            yield f"The given {part} pool has {len(pool):,} negatives{_oddities(dataset, pool)}."
        if (lists := dataset.given_lists.get(part)) is not None:
            yield f"The given {part} lists have {lists.shape[1]:,} negatives each{_oddities(dataset, lists)}."


def _oddities(dataset: Dataset, pairs: NDArray) -> str:
    keys = pair_keys(pairs)
    counts = {
        "true edges": np.isin(keys, pair_keys(dataset.edges)).sum(),
        "repeats": (np.diff(keys) == 0).sum(),
        "self-pairs": (pairs[..., 0] == pairs[..., 1]).sum(),
    }
    found = ", ".join(f"{kind}: {count:,}" for kind, count in counts.items() if count)
    return f", used as they are ({found})" if found else ""
