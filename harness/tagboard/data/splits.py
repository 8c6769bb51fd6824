"""Frozen splits: pure functions of a dataset's content and the protocol version."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.contract import LabelledPairs
from tagboard.contract.graph import adjacency_matrix
from tagboard.data import given_negatives, hard_negatives
from tagboard.data.draws import Stream
from tagboard.data.negatives import (
    LIST_LENGTH,
    column_non_edges,
    crossing_non_edges,
    given_list_keys,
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
# A model may ask for its validation score in every epoch, so that ranks a sample of very many given negatives.
MAX_VALID_LIST_PAIRS, MAX_VALID_POOL_RANKS, MIN_RANKED_VALID = 2_000_000, 8_000_000, 1_000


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
    given_lists: NDArray | None = None
    """[len(test), K, 2]: the dataset's own negatives of each test edge."""
    given_valid_lists: NDArray | None = None

    @property
    def headline(self) -> Literal["mrr_edge", "mrr_pool", "mrr_given"]:
        if self.given_lists is not None:
            return "mrr_given"
        return "mrr_pool" if self.dataset.has_given_negatives else "mrr_edge"

    @cached_property
    def negatives_per_edge(self) -> int | None:
        """How many the headline ranks a test edge against, where a given split or two sides leave fewer than usual."""
        if self.dataset.edge_parts is None and self.dataset.sides is None:
            return None
        if self.given_lists is not None:
            count = self.given_lists.shape[1]
        elif self.headline == "mrr_pool":
            count = len(self.test_pool)
        else:
            count = int((self.test_lists >= 0).sum()) // len(self.test_lists)
        return count if count < 2 * LIST_LENGTH else None

    @cached_property
    def notes(self) -> list[str]:
        """What a reader of the scores should know about this split, a sentence each."""
        notes = list(given_negatives.described(self.dataset))
        if self.dataset.hide_validation_edges:
            notes.append("Validation edges are kept out of the graph at test time.")
        if self.dataset.sides is not None:
            notes.append("The graph has two sides, and every drawn negative joins the two.")
        return notes

    @cached_property
    def visible(self) -> NDArray:
        """The edges of the graph that test pairs are scored on."""
        return self.train if self.dataset.hide_validation_edges else np.concatenate([self.train, self.valid])

    @cached_property
    def valid_lists(self) -> NDArray:
        """[P, 2, 250] negatives of each end of the first positives; -1 pads. The test edges play no part."""
        known = adjacency_matrix(np.concatenate([self.train, self.valid]), self.dataset.num_nodes)
        return self._lists(self.valid, LISTED_VALID, known, "valid lists")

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
            adjacency_matrix(self.visible, self.dataset.num_nodes),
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
            *(lists for lists in (self.given_valid_lists, self.given_lists) if lists is not None),
            *[self.visible] * self.dataset.hide_validation_edges,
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
        return LabelledPairs(pairs, labels, *self._validation_ranking())

    def _validation_ranking(self) -> tuple[NDArray, NDArray]:
        """Against the headline's kind of negatives if the validation part was given those, else against drawn lists."""
        stream = self.stream.branch("valid ranking")
        if self.headline == "mrr_pool" and "valid" in self.dataset.given_pools:
            positives = self.valid[: max(MAX_VALID_POOL_RANKS // len(self.valid_pool), MIN_RANKED_VALID)]
            pool = self.valid_pool[: MAX_VALID_POOL_RANKS // len(positives)]
            pairs, (own, shared) = shuffled_pairs([pair_keys(positives), pair_keys(pool)], stream)
            return pairs, np.column_stack([own, np.broadcast_to(shared, (len(own), len(shared)))])
        if self.headline == "mrr_given" and (lists := self.given_valid_lists) is not None:
            listed = max(MAX_VALID_LIST_PAIRS // lists.shape[1], 1)
            keys = given_list_keys(self.valid[:listed], lists[:listed])
        else:
            keys = list_keys(self.valid[:LISTED_VALID], self.valid_lists)
        pairs, (rows,) = shuffled_pairs([keys], stream)
        return pairs, rows

    def _columns(self, positives: NDArray) -> list[NDArray] | None:
        """The nodes that can stand at each end of a negative. In a given split they keep to the two sides as well."""
        return _sides(self.dataset) if self.dataset.edge_parts is None else [np.unique(ends) for ends in positives.T]

    def _lists(self, positives: NDArray, listed: int, known: csr_array, name: str) -> NDArray:
        return uniform_lists(positives[:listed], known, self._columns(positives), self.stream.branch(name))


def split_edges(dataset: Dataset, index: int) -> LinkSplit:
    return _drawn_edges(dataset, index) if dataset.edge_parts is None else _given_edges(dataset, dataset.edge_parts)


def has_room_for_links(dataset: Dataset) -> bool:
    """Whether a drawn split surely exists, which takes long to find out by drawing it."""
    nodes, edges = dataset.num_nodes, len(dataset.edges)
    is_ordinary = dataset.edge_parts is None and dataset.sides is None
    return is_ordinary and edges * TEST_PERCENT >= 100 and 2 * edges <= nodes * (nodes - 1) // 2


def _sides(dataset: Dataset) -> list[NDArray] | None:
    return None if dataset.sides is None else [np.flatnonzero(dataset.sides == side) for side in (0, 1)]


def _drawn_edges(dataset: Dataset, index: int) -> LinkSplit:
    edges, stream = dataset.oriented_edges, Stream("link", index)
    valid_size, test_size = len(edges) * VALID_PERCENT // 100, len(edges) * TEST_PERCENT // 100
    if test_size == 0:
        raise TagboardError(
            f"'{dataset.name}' has {len(edges)} edges, and link prediction needs {100 // TEST_PERCENT} "
            f"to hold {TEST_PERCENT}% out for testing. Use a larger graph, or `--task node`."
        )
    order = stream.branch("edges").order(pair_keys(edges))
    test, valid, train = np.split(order, [test_size, test_size + valid_size])
    test, valid = edges[test[:MAX_TEST]], edges[valid[:MAX_VALID]]
    if sides := _sides(dataset):
        pools = crossing_non_edges(edges, sides, len(valid) + len(test), stream.branch("pools"))
    else:
        pools = uniform_non_edges(edges, dataset.num_nodes, len(valid) + len(test), stream.branch("pools"))
    return LinkSplit(
        edges[np.sort(train)], valid, test, pools[: len(valid)], pools[len(valid) :], index, dataset, stream
    )


def _given_edges(dataset: Dataset, parts: NDArray) -> LinkSplit:
    def pool(part: str, members: NDArray, *forbidden: NDArray) -> NDArray:
        draw = stream.branch(f"{part} pool")
        if (given := dataset.given_pools.get(part)) is not None:
            return given[draw.permutation(len(given))].astype(np.int64)
        return column_non_edges(edges[members], np.concatenate(forbidden), draw)

    def lists(part: str, members: NDArray) -> NDArray | None:
        given = dataset.given_lists.get(part)
        return None if given is None else given[np.flatnonzero(dataset.in_part(part)).searchsorted(members)]

    stream, edges = Stream("link", "given"), dataset.oriented_edges
    train, valid, test = _given_parts(dataset, "edge", parts, stream.branch("edges").order(pair_keys(edges)))
    if not dataset.has_given_negatives:
        valid, test = valid[:MAX_VALID], test[:MAX_TEST]
    # Drawn from few nodes, validation negatives would give the test edges away by avoiding them.
    valid_pool = pool("valid", valid, edges[~dataset.in_part("test")])
    return LinkSplit(
        train=dataset.edges[np.sort(train)],
        valid=edges[valid],
        test=edges[test],
        valid_pool=valid_pool,
        test_pool=pool("test", test, edges, valid_pool),
        index=0,
        dataset=dataset,
        stream=stream,
        given_lists=lists("test", test),
        given_valid_lists=lists("valid", valid),
    )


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
