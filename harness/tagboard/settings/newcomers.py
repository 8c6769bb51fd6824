"""Which nodes of a graph count as new, and the graph before and after they arrive."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tagboard.data.draws import Stream
from tagboard.schema.versions import RUNS
from tagboard.tasks.queries import NodeTexts

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

TRAINING, VALIDATION, NEW = 0, 1, 2
FOLDS = RUNS
NEW_PERCENT, VALIDATION_PERCENT = 20, 10


@dataclass(frozen=True, eq=False)
class Newcomers:
    """It numbers the old nodes first, in the dataset's order, and then the new ones."""

    dataset: Dataset
    nodes: NDArray
    """Each node's place in the dataset."""
    parts: NDArray
    text_sets: NDArray
    """Nodes with the same number here are encoded together. No set has both old and new ones."""

    @classmethod
    def of(cls, dataset: Dataset, run: int, stream: Stream) -> Newcomers:
        count, age = dataset.num_nodes, _ages(dataset, stream)
        if dataset.times is None:
            # A set per fold, so that the five runs share one encoding.
            text_sets, half_folds = age * FOLDS // count, age * 2 * FOLDS // count
            is_new, is_validation = text_sets == run, half_folds == 2 * ((run + 1) % FOLDS)
        else:
            first_new = count - count * NEW_PERCENT // 100
            is_new, text_sets = age >= first_new, np.where(age >= first_new, 1, 0)
            is_validation = age >= first_new - count * VALIDATION_PERCENT // 100
        nodes = np.argsort(is_new, kind="stable")
        return cls(dataset, nodes, np.select([is_new, is_validation], [NEW, VALIDATION])[nodes], text_sets[nodes])

    @classmethod
    def none_yet(cls, dataset: Dataset, stream: Stream) -> Newcomers:
        """All nodes are old, and the newest of them are for validation."""
        count = dataset.num_nodes
        is_validation = _ages(dataset, stream) >= count - count * VALIDATION_PERCENT // 100
        return cls(dataset, np.arange(count), np.where(is_validation, VALIDATION, TRAINING), ~dataset.link_nodes)

    @cached_property
    def old_count(self) -> int:
        return int((self.parts != NEW).sum())

    def members(self, part: int) -> NDArray:
        return np.flatnonzero(self.parts == part)

    @cached_property
    def edges(self) -> NDArray:
        """All of them. Those among old nodes keep their order, whatever the new nodes' are."""
        return np.sort(np.argsort(self.nodes)[self.dataset.edges], axis=1)

    @cached_property
    def old_edges(self) -> NDArray:
        return self.edges[self.edges[:, 1] < self.old_count]

    @cached_property
    def old_texts(self) -> NodeTexts:
        return self._texts(slice(self.old_count))

    @cached_property
    def all_texts(self) -> NodeTexts:
        return self.old_texts.joined(self._texts(slice(self.old_count, None)))

    def _texts(self, part: slice) -> NodeTexts:
        return NodeTexts.of([self.dataset.texts[node] for node in self.nodes[part].tolist()], self.text_sets[part])

    def split_facts(self) -> dict[str, Any]:
        dataset, notes, cut = self.dataset, [], None
        if dataset.node_parts is not None or dataset.edge_parts is not None:
            notes.append("The dataset's own split, and any negatives given with it, play no part in this setting.")
        if dataset.times is not None:
            times = np.nan_to_num(dataset.times[self.nodes], nan=-np.inf)
            first = times[self.old_count :].min()
            cut = dataset.time_text(first) if np.isfinite(first) else None
            if (tied := int((times[: self.old_count] == first).sum())) > (len(times) - self.old_count) / 10:
                notes.append(f"{tied:,} old nodes are no older than the first new ones; a hashed order parts them.")
            notes.append("The texts are from one snapshot, so an old node's may have been edited after the cut.")
        return {"kind": "folds" if dataset.times is None else "time", "cut": cut, "notes": notes}


def _ages(dataset: Dataset, stream: Stream) -> NDArray:
    """Each node's place from the oldest to the newest. Ties fall in hashed order."""
    count = dataset.num_nodes
    times = np.zeros(count) if dataset.times is None else np.nan_to_num(dataset.times, nan=-np.inf)
    return np.argsort(np.lexsort((stream.branch("order").bits(np.arange(count)), times)))
