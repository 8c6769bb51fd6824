"""Graphs and queries as they are before any entry's features are added."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes
from tagboard.files import digest_of
from tagboard.paths import cache_dir
from tagboard.tasks.truth import Truth
from tagboard.text.corpus import store_texts


@dataclass(frozen=True)
class NodeTexts:
    """One text per node, picked from cached sets of texts. A set is encoded as a whole, and apart from the others."""

    sets: tuple[str, ...]
    sizes: tuple[int, ...]
    rows: NDArray
    """Each node's text, counting through the sets in turn."""

    @classmethod
    def of(cls, texts: Sequence[str], groups: NDArray | None = None) -> Self:
        """The texts of each group become a set."""
        groups = np.zeros(len(texts), np.int64) if groups is None else groups
        order, sizes = np.argsort(groups, kind="stable"), np.unique(groups, return_counts=True)[1]
        members = np.split(order, np.cumsum(sizes)[:-1])
        sets = [store_texts([texts[node] for node in each.tolist()]).name for each in members]
        return cls(tuple(sets), tuple(sizes.tolist()), np.argsort(order))

    @property
    def folders(self) -> list[Path]:
        return [cache_dir("texts") / name for name in self.sets]

    @property
    def digest(self) -> str:
        return digest_of([*self.sets, self.rows.tobytes()])

    def rewritten(self, texts: Sequence[str]) -> NodeTexts:
        """Other texts for the same nodes, in the same groups."""
        return NodeTexts.of(texts, np.cumsum(self.sizes).searchsorted(self.rows, "right"))

    def joined(self, other: NodeTexts) -> NodeTexts:
        """With further nodes after these."""
        rows = np.concatenate([self.rows, sum(self.sizes) + other.rows])
        return NodeTexts(self.sets + other.sets, self.sizes + other.sizes, rows)

    def patched(self, nodes: NDArray, texts: Sequence[str]) -> NodeTexts:
        """With other texts for a few nodes. The rest keep their encodings."""
        rows = self.rows.copy()
        rows[nodes] = sum(self.sizes) + np.arange(len(nodes))
        return replace(self.joined(NodeTexts.of(texts)), rows=rows)


@dataclass(frozen=True)
class TextGraph:
    texts: NodeTexts
    edges: NDArray

    @property
    def num_nodes(self) -> int:
        return len(self.texts.rows)


@dataclass(frozen=True)
class Batch:
    """One call to a fitted model."""

    graph: TextGraph
    queries: NDArray
    known: LabelledNodes | None = None

    def on(self, texts: NodeTexts | None = None, edges: NDArray | None = None) -> Batch:
        """The same queries on a changed graph."""
        return replace(self, graph=TextGraph(texts or self.graph.texts, self.graph.edges if edges is None else edges))

    def of(self, queries: NDArray) -> Batch:
        return replace(self, queries=queries)


@dataclass(frozen=True)
class QuerySet:
    """A batch and, apart from it, the truth."""

    batch: Batch
    truth: Truth

    def first(self, count: int) -> QuerySet:
        truth, needed = self.truth.first(count)
        return QuerySet(self.batch.of(self.batch.queries[needed]), truth)
