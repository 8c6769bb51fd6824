"""A text-attributed graph in its one canonical form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Graph
from tagboard.data.splits import PARTS, LinkSplit, NodeSplit, split_edges, split_nodes
from tagboard.data.tfidf import Words
from tagboard.files import digest_of
from tagboard.schema.dataset import DatasetInfo


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """Nodes are ordered by `text_keys(ids)`, then by id, so nothing depends on the order of a source's rows."""

    info: DatasetInfo
    ids: Sequence[str]
    texts: Sequence[str]
    edges: NDArray
    """int64 [E, 2]: each edge once, the smaller node first, sorted."""
    labels: NDArray
    """int64 [n]: positions in `class_names`, which is sorted; -1 where unlabelled."""
    class_names: Sequence[str]
    groups: Sequence[str] | None = None
    """Each node's group for the fairness measure; "" for none."""
    node_parts: NDArray | None = None
    """The dataset's own node split, int8 [n]: positions in `splits.PARTS`, -1 for none."""
    edge_parts: NDArray | None = None
    """The dataset's own edge split, int8 [E]: positions in `splits.PARTS`."""
    edge_reversed: NDArray | None = None
    """With `edge_parts`, bool [E]: the source listed this edge only with its larger node first."""
    times: NDArray | None = None
    """When each node appeared, float64 [n]; NaN where that is unknown."""
    times_are_dates: bool = False
    """Whether `times` are seconds since 1970 UTC, and not plain numbers such as years."""
    sides: NDArray | None = None
    """On a graph with two sides (users and items), int8 [n]: 0 or 1, and -1 for a node without an edge."""
    given_pools: Mapping[str, NDArray] = field(default_factory=dict)
    """For the part "valid" or "test" of its own edge split: the negatives [N, 2] that its edges share."""
    given_lists: Mapping[str, NDArray] = field(default_factory=dict)
    """Likewise, [P, K, 2]: the negatives of each of `edges[in_part(part)]`."""
    hide_validation_edges: bool = False
    """Whether test pairs are scored on the training edges alone."""

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {self.num_nodes:,} nodes, {len(self.edges):,} edges)"

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def num_nodes(self) -> int:
        return len(self.ids)

    @property
    def has_given_negatives(self) -> bool:
        return bool(self.given_pools or self.given_lists)

    def in_part(self, part: str) -> NDArray:
        """bool [E]: the edges that its own split puts into `part`."""
        return np.zeros(len(self.edges), bool) if self.edge_parts is None else self.edge_parts == PARTS.index(part)

    @cached_property
    def oriented_edges(self) -> NDArray:
        """`edges`, with the ends in the source's order where that matters: in a given split, or with two sides."""
        flipped = self.edge_reversed
        if flipped is None and self.sides is not None:
            flipped = self.sides[self.edges[:, 0]] == 1
        return self.edges if flipped is None else np.where(flipped[:, None], self.edges[:, ::-1], self.edges)

    def time_text(self, value: float) -> str:
        """One of `times` as a person would write it: "2019", "2025-07-01" or "2025-07-01 12:30:00"."""
        if np.isnan(value):
            return "unknown"
        if not self.times_are_dates:
            return np.format_float_positional(value, trim="-")
        return str(np.datetime64(int(value // 1), "s")).removesuffix("T00:00:00").replace("T", " ")

    @cached_property
    def graph(self) -> Graph:
        """The whole graph, held-out edges included. For links, train on a split's `train` edges."""
        return Graph(self.texts, self.edges)

    @cached_property
    def words(self) -> Words:
        return Words(self.texts)

    @cached_property
    def digest(self) -> str:
        """Of the content alone: the name and the description do not count."""
        return digest_of(self._content())

    def _content(self) -> Iterator[str | bytes]:
        for name in ("ids", "texts", "class_names", "groups"):
            if (strings := getattr(self, name)) is not None:
                yield from (name, digest_of(strings))
        for name in ("edges", "labels", "node_parts", "edge_parts", "edge_reversed", "sides"):
            if (numbers := getattr(self, name)) is not None:
                yield from (name, numbers.astype("<i8").tobytes())
        if self.times is not None:
            # NaN has many bit patterns, and zero has two.
            times = np.where(np.isnan(self.times), -np.inf, self.times + 0.0)
            yield from ("dates" if self.times_are_dates else "times", times.astype("<f8").tobytes())
        for kind, given in (("pool", self.given_pools), ("lists", self.given_lists)):
            for part in sorted(given):
                yield from (f"{part} {kind}", given[part].astype("<i8").tobytes())
        if self.hide_validation_edges:
            yield "hide_validation_edges"

    @cached_property
    def link_nodes(self) -> NDArray:
        """bool [n]: the nodes that link prediction keeps."""
        if not self.info.largest_component or self.has_given_negatives:
            return np.ones(self.num_nodes, bool)
        from scipy.sparse.csgraph import connected_components

        component = connected_components(self.graph.adjacency, directed=False)[1]
        return component == component[np.bincount(component)[component].argmax()]

    @cached_property
    def for_links(self) -> Dataset:
        """The graph that links are predicted on. Link splits number the nodes as it does."""
        kept = self.link_nodes
        if kept.all():
            return self
        inside = kept[self.edges[:, 0]]
        return replace(
            self,
            ids=list(compress(self.ids, kept)),
            texts=list(compress(self.texts, kept)),
            edges=(np.cumsum(kept) - 1)[self.edges[inside]],
            labels=self.labels[kept],
            groups=None if self.groups is None else list(compress(self.groups, kept)),
            node_parts=None if self.node_parts is None else self.node_parts[kept],
            edge_parts=None if self.edge_parts is None else self.edge_parts[inside],
            edge_reversed=None if self.edge_reversed is None else self.edge_reversed[inside],
            times=None if self.times is None else self.times[kept],
            sides=None if self.sides is None else self.sides[kept],
        )

    def link_split(self, index: int = 0) -> LinkSplit:
        """The frozen split of run `index`, on `for_links`."""
        return split_edges(self.for_links, index)

    def node_split(self) -> NodeSplit:
        return split_nodes(self)
