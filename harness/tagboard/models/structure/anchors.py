"""Pairs that share an end share the work that starts from it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class AnchorBlock(NamedTuple):
    """Pair `rows[i]` joins `anchors[slots[i]]` and `others[i]`. `slots` ascends."""

    anchors: NDArray
    rows: NDArray
    slots: NDArray
    others: NDArray


def anchor_blocks(pairs: NDArray, size: int) -> Iterator[AnchorBlock]:
    """Groups pairs [P, 2] by their more frequent end, `size` such anchors at a time.

    Which end that is depends on the other pairs, so use it only for what is the same from either end.
    """
    uses = np.bincount(pairs.ravel())
    first, second = pairs.T
    swap = uses[second] > uses[first]
    ends, others = np.where(swap, second, first), np.where(swap, first, second)
    order = np.argsort(ends)
    anchors, counts = np.unique(ends, return_counts=True)
    slots = np.repeat(np.arange(len(anchors)), counts)
    for start in range(0, len(anchors), size):
        low, high = np.searchsorted(slots, [start, start + size])
        rows = order[low:high]
        yield AnchorBlock(anchors[start : start + size], rows, slots[low:high] - start, others[rows])
