"""Link metrics, as one outcome per positive. Their mean is the score. Ties cost half a place each."""

import numpy as np
from numpy.typing import NDArray


def list_reciprocal_ranks(positives: NDArray, negatives: NDArray) -> NDArray:
    """1 / (1 + higher + ties / 2) for positives [P], each against its own row of negatives [P, K]."""
    column = positives[:, None]
    # Summing bytes into a narrow type is several times faster than counting booleans.
    counter: type[np.integer] = np.uint16 if negatives.shape[1] < 2**15 else np.int64
    twice_above = (negatives > column).view(np.uint8)
    twice_above += (negatives >= column).view(np.uint8)
    return 1 / (1 + twice_above.sum(axis=1, dtype=counter) / 2)


def reciprocal_ranks(scores: NDArray, rows: NDArray) -> NDArray:
    """The same, for `rows` [P, 1 + K] of positions in `scores`: a positive, its negatives, then -1."""
    listed = np.append(scores, -np.inf)[rows]
    return list_reciprocal_ranks(listed[:, 0], listed[:, 1:])


def negatives_above(positives: NDArray, pool: NDArray) -> NDArray:
    """How many of the shared pool score higher than each positive, a tie counting half."""
    ordered = np.sort(pool)
    return len(pool) - (ordered.searchsorted(positives, "left") + ordered.searchsorted(positives, "right")) / 2


def pool_reciprocal_ranks(positives: NDArray, pool: NDArray) -> NDArray:
    return 1 / (1 + negatives_above(positives, pool))


def pool_auc(positives: NDArray, pool: NDArray) -> NDArray:
    return 1 - negatives_above(positives, pool) / len(pool)


def pool_hits(positives: NDArray, pool: NDArray, k: int) -> NDArray | None:
    """1 where a positive is strictly above the k-th best negative; None if there is no such negative."""
    if len(pool) < k:
        return None
    return (positives > np.partition(pool, -k)[-k]).astype(np.float64)
