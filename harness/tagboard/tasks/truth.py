"""The right answers to a batch of queries. They stay in the harness, and name queries by their place in the batch."""

from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray


class Truth(Protocol):
    def __len__(self) -> int:
        """The number of outcomes: test nodes, positives or new nodes."""

    def first(self, count: int) -> tuple[Self, NDArray]:
        """The truth of the first outcomes alone, and the sorted places of the queries that they need."""


@dataclass(frozen=True)
class Labels:
    places: NDArray
    labels: NDArray

    def __len__(self) -> int:
        return len(self.places)

    def first(self, count: int) -> tuple[Labels, NDArray]:
        needed = np.sort(self.places[:count])
        return Labels(needed.searchsorted(self.places[:count]), self.labels[:count]), needed


@dataclass(frozen=True)
class RankedPairs:
    positives: NDArray
    pool: NDArray
    """The negatives that all positives share."""
    lists: dict[str, NDArray] = field(default_factory=dict)
    """By metric, [L, 1 + K] for the first L positives: the positive, then its own negatives, padded with -1."""

    def __len__(self) -> int:
        return len(self.positives)

    def first(self, count: int) -> tuple[RankedPairs, NDArray]:
        positives, lists = self.positives[:count], {name: rows[:count] for name, rows in self.lists.items()}
        needed = np.unique(np.concatenate([positives, self.pool, *(rows[rows >= 0] for rows in lists.values())]))
        lists = {name: np.where(rows >= 0, needed.searchsorted(rows), -1) for name, rows in lists.items()}
        return RankedPairs(needed.searchsorted(positives), needed.searchsorted(self.pool), lists), needed


@dataclass(frozen=True)
class Neighbours:
    starts: NDArray
    """New node i is asked with each of its candidates in places `starts[i]` to `starts[i + 1]`."""
    is_edge: NDArray

    def __len__(self) -> int:
        return len(self.starts) - 1

    def first(self, count: int) -> tuple[Neighbours, NDArray]:
        starts = self.starts[: count + 1]
        return Neighbours(starts, self.is_edge[: starts[-1]]), np.arange(starts[-1])
