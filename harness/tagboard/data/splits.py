"""Frozen splits: pure functions of a dataset's content and the protocol version."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.contract import LabelledPairs
from tagboard.contract.graph import adjacency_matrix
from tagboard.data import hard_negatives
from tagboard.data.draws import Stream
from tagboard.data.negatives import (
    column_non_edges,
    list_keys,
    pair_keys,
    shuffled_pairs,
    uniform_lists,
    uniform_non_edges,
)
from tagboard.errors import TagboardError
from tagboard.files import digest_of

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

PARTS = ("train", "valid", "test")
VALID_PERCENT, TEST_PERCENT = 15, 5
MAX_VALID, MAX_TEST = 7_500, 2_500
LISTED_VALID, LISTED_TEST = 250, 1_000
NODE_PERCENT = 20


def array_digest(*arrays: NDArray) -> str:
    return digest_of(array.astype("<i8").tobytes() for array in arrays)


@dataclass(frozen=True, eq=False)
class NodeSplit:
    train: NDArray
    valid: NDArray
    test: NDArray

    @cached_property
    def digest(self) -> str:
        return array_digest(self.train, self.valid, self.test)


@dataclass(frozen=True, eq=False)
class LinkSplit:
    """Each array is [k, 2]. `valid` and `test` hold the positives that are scored; other held-out edges stay hidden."""

    train: NDArray
    valid: NDArray
    test: NDArray
    valid_pool: NDArray
    test_pool: NDArray
    index: int
    dataset: Dataset = field(repr=False)
    stream: Stream = field(repr=False)

    @cached_property
    def visible(self) -> NDArray:
        """The edges of the graph that test pairs are scored on."""
        return np.concatenate([self.train, self.valid])

    @cached_property
    def valid_lists(self) -> NDArray:
        """[P, 2, 250] negatives of each end of the first positives; -1 pads. The test edges play no part."""
        return self._lists(self.valid, LISTED_VALID, self._visible_adjacency, "valid lists")

    @cached_property
    def test_lists(self) -> NDArray:
        return self._lists(self.test, LISTED_TEST, self.dataset.graph.adjacency, "test lists")

    @cached_property
    def hard_lists(self) -> NDArray | None:
        """Shaped like `test_lists`; None on a graph too large for them."""
        if self.dataset.num_nodes > hard_negatives.MAX_NODES:
            return None
        return hard_negatives.hard_lists(
            self.test[:LISTED_TEST],
            self._visible_adjacency,
            self.dataset.graph.adjacency,
            self.dataset.words.tfidf,
            self._columns(self.test),
            self.stream.branch("hard"),
        )

    @cached_property
    def digest(self) -> str:
        """Of all but the hard lists, which take long to draw."""
        return array_digest(
            self.train,
            self.valid,
            self.test,
            self.valid_pool,
            self.test_pool,
            self.valid_lists,
            self.test_lists,
        )

    @cached_property
    def hard_digest(self) -> str | None:
        return None if self.hard_lists is None else array_digest(self.hard_lists)

    def validation(self) -> LabelledPairs:
        """What `fit` is given."""
        pool = [pair_keys(self.valid), pair_keys(self.valid_pool)]
        pairs, (positive_rows, _) = shuffled_pairs(pool, self.stream.branch("valid pairs"))
        labels = np.zeros(len(pairs), np.int64)
        labels[positive_rows] = 1
        lists = list_keys(self.valid[:LISTED_VALID], self.valid_lists)
        ranking_pairs, (rows,) = shuffled_pairs([lists], self.stream.branch("valid ranking"))
        return LabelledPairs(pairs, labels, ranking_pairs, rows)

    @cached_property
    def _visible_adjacency(self) -> csr_array:
        return adjacency_matrix(self.visible, self.dataset.num_nodes)

    def _columns(self, positives: NDArray) -> list[NDArray] | None:
        return None if self.dataset.edge_parts is None else [np.unique(column) for column in positives.T]

    def _lists(self, positives: NDArray, listed: int, known: csr_array, name: str) -> NDArray:
        return uniform_lists(positives[:listed], known, self._columns(positives), self.stream.branch(name))


def split_edges(dataset: Dataset, index: int) -> LinkSplit:
    return _drawn_edges(dataset, index) if dataset.edge_parts is None else _given_edges(dataset, dataset.edge_parts)


def _drawn_edges(dataset: Dataset, index: int) -> LinkSplit:
    edges, stream = dataset.edges, Stream("link", index)
    valid_size, test_size = len(edges) * VALID_PERCENT // 100, len(edges) * TEST_PERCENT // 100
    if test_size == 0:
        raise TagboardError(
            f"'{dataset.name}' has {len(edges)} edges, and link prediction needs {100 // TEST_PERCENT} "
            f"to hold {TEST_PERCENT}% out for testing. Use a larger graph, or `--task node`."
        )
    order = stream.branch("edges").order(pair_keys(edges))
    test, valid, train = np.split(order, [test_size, test_size + valid_size])
    test, valid = edges[test[:MAX_TEST]], edges[valid[:MAX_VALID]]
    pools = uniform_non_edges(edges, dataset.num_nodes, len(valid) + len(test), stream.branch("pools"))
    return LinkSplit(
        edges[np.sort(train)], valid, test, pools[: len(valid)], pools[len(valid) :], index, dataset, stream
    )


def _given_edges(dataset: Dataset, parts: NDArray) -> LinkSplit:
    stream = Stream("link", "given")
    edges = dataset.edges
    if dataset.edge_reversed is not None:
        edges = np.where(dataset.edge_reversed[:, None], edges[:, ::-1], edges)
    train, valid, test = _given_parts(dataset, "edge", parts, stream.branch("edges").order(pair_keys(edges)))
    train, valid, test = dataset.edges[np.sort(train)], edges[valid[:MAX_VALID]], edges[test[:MAX_TEST]]
    # Drawn from few nodes, validation negatives would give the test edges away by avoiding them.
    valid_pool = column_non_edges(valid, edges[parts != PARTS.index("test")], stream.branch("valid pool"))
    test_pool = column_non_edges(test, np.concatenate([edges, valid_pool]), stream.branch("test pool"))
    return LinkSplit(train, valid, test, valid_pool, test_pool, 0, dataset, stream)


def _given_parts(dataset: Dataset, kind: str, parts: NDArray, order: NDArray) -> list[NDArray]:
    """The members of each part, in the given order. A missing validation part is cut from training."""
    train, valid, test = (order[parts[order] == part] for part in range(len(PARTS)))
    if not len(valid):
        valid, train = np.split(train, [len(train) * VALID_PERCENT // 100])
    for name, members in zip(PARTS, (train, valid, test), strict=True):
        if not len(members):
            raise TagboardError(
                f"The {kind} split of '{dataset.name}' has no usable '{name}' part. "
                "Mark some rows so in the split column, or import the graph without that column."
            )
    return [train, valid, test]


def split_nodes(dataset: Dataset) -> NodeSplit:
    labelled = np.flatnonzero(dataset.labels >= 0)
    if len(dataset.class_names) < 2:
        raise TagboardError(
            f"Node classification needs labels of two classes or more, and '{dataset.name}' has "
            f"{len(dataset.class_names)}. Import it with a label column, or use `--task link`."
        )
    order = labelled[Stream("node").order(labelled)]
    if dataset.node_parts is not None:
        return NodeSplit(*map(np.sort, _given_parts(dataset, "node", dataset.node_parts, order)))
    order = order[np.argsort(dataset.labels[order], kind="stable")]
    labels = dataset.labels[order]
    place_in_class = np.arange(len(order)) - labels.searchsorted(labels)
    held_out = ((np.bincount(labels) * NODE_PERCENT + 50) // 100)[labels]
    test, train = place_in_class < held_out, place_in_class >= 2 * held_out
    if not test.any():
        raise TagboardError(
            f"No class of '{dataset.name}' has the three labelled nodes that a split needs. "
            "Check that the label column holds classes, or use `--task link`."
        )
    return NodeSplit(np.sort(order[train]), np.sort(order[~train & ~test]), np.sort(order[test]))
