"""`new-nodes`: the model is fitted before some nodes exist, and is then asked about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledPairs
from tagboard.contract.graph import adjacency_matrix
from tagboard.data.draws import Stream
from tagboard.data.splits import LISTED_VALID, array_digest
from tagboard.errors import TagboardError
from tagboard.schema.factsheet import Split
from tagboard.schema.manifest import Manifest
from tagboard.schema.versions import RUNS
from tagboard.settings.newcomers import FOLDS, NEW, TRAINING, VALIDATION, Newcomers
from tagboard.settings.problem import (
    Problem,
    Training,
    classification,
    describe,
    ranking_validation,
    require_classes,
    training_on_labels,
)
from tagboard.settings.setting import Outline, Setting
from tagboard.tasks import LINK, NODE
from tagboard.tasks.queries import Batch, QuerySet, TextGraph
from tagboard.tasks.truth import Labels, Neighbours

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

MAX_CANDIDATES, MAX_PAIRS = 20_000, 2_000_000
VALIDATION_NEGATIVES = 500
QUICK_QUERIES = 50
_TOO_SPARSE = "The setting needs a larger or denser graph."


class NewNodes(Setting):
    name, unit = "new-nodes", "nodes"
    recipe = (
        "The newest 20% of the nodes are new, and the 10% before them are for validation. A graph without times "
        "has five folds instead, and run i's new nodes are fold i."
    )

    def refusal(self, entry: Manifest) -> str | None:
        tied = "it takes no nodes but those that it was fitted on (`inductive` or `transfers` is false)"
        return super().refusal(entry) or (None if entry.inductive and entry.transfers else tied)

    def newcomers(self, dataset: Dataset, run: int) -> Newcomers:
        return Newcomers.of(dataset, run, self.stream(self.name))

    def every_cut(self, dataset: Dataset) -> Iterator[Newcomers]:
        return (self.newcomers(dataset, run) for run in range(FOLDS if dataset.times is None else 1))


class NewNodeClasses(NewNodes):
    task, truth = NODE, Labels
    title = "New nodes' classes"
    question = "What is this new node about?"
    headline = quick_metric = validation_metric = "accuracy"

    def outline(self, dataset: Dataset) -> Outline:
        require_classes(dataset)
        for cut in self.every_cut(dataset):
            for name, nodes in zip(("training", "validation", "new"), _labelled(cut), strict=True):
                if not len(nodes):
                    raise TagboardError(f"None of the {name} nodes of '{dataset.name}' has a label. Label more nodes.")
        is_dated = dataset.times is not None
        return Outline(self.headline, same_problem=is_dated, most_runs=None if is_dated else FOLDS)

    def problem(self, dataset: Dataset, run: int, metrics: frozenset[str]) -> Problem:
        cut = self.newcomers(dataset, run)
        train, valid, test = parts = _labelled(cut)
        split = Split(
            **cut.split_facts(),
            digest=array_digest(cut.nodes, *parts),
            shared=dataset.times is not None,
            train=len(train),
            valid=len(valid),
            test=len(test),
            visible_at_test="all edges",
        )
        graphs = TextGraph(cut.old_texts, cut.old_edges), TextGraph(cut.all_texts, cut.edges)
        return classification(dataset, split, parts, graphs, cut.nodes)

    def training(self, dataset: Dataset) -> Training:
        return training_on_labels(dataset)


def _labelled(cut: Newcomers) -> tuple[NDArray, ...]:
    has_label = cut.dataset.labels[cut.nodes] >= 0
    return tuple(np.flatnonzero(has_label & (cut.parts == part)) for part in (TRAINING, VALIDATION, NEW))


@dataclass(frozen=True)
class _Partners:
    """Whom a node may link to among some nodes: on a graph with two sides, those of the other side."""

    sides: NDArray
    by_side: dict[int, NDArray]

    @classmethod
    def among(cls, cut: Newcomers, nodes: NDArray, most: int | None = None) -> _Partners:
        if cut.dataset.sides is None:
            return cls(np.zeros(len(cut.nodes), np.int8), {0: np.sort(nodes[:most])})
        sides = cut.dataset.sides[cut.nodes]
        return cls(sides, {side: np.sort(nodes[sides[nodes] == 1 - side][:most]) for side in (0, 1)})

    def of(self, node: int) -> NDArray:
        return self.by_side[self.sides[node]]


class NewNodeLinks(NewNodes):
    task, truth = LINK, Neighbours
    title = "New nodes' links"
    question = "Which existing nodes should this new one link to?"
    headline, quick_metric, validation_metric = "mrr", "mrr", "mrr_edge"
    further_baselines = (("graph", "degree"), ("text", "minilm-cosine"))

    def outline(self, dataset: Dataset) -> Outline:
        for cut in self.every_cut(dataset):
            candidates, queries = self._candidates_and_queries(cut)
            _require_edges(cut)
            if not len(queries):
                raise TagboardError(f"No new node has an edge to an older one in '{dataset.name}'. {_TOO_SPARSE}")
        one_batch = dataset.times is not None and len(queries) <= _capacity(candidates)
        return Outline(self.headline, same_problem=one_batch, most_runs=None if one_batch else RUNS)

    def problem(self, dataset: Dataset, run: int, metrics: frozenset[str]) -> Problem:
        cut = self.newcomers(dataset, run)
        candidates, queries = self._candidates_and_queries(cut)
        fits, is_dated = len(queries) <= _capacity(candidates), dataset.times is not None
        if is_dated and not fits:
            block = min(len(queries) // RUNS, _capacity(candidates))
            queries = queries[run * block : (run + 1) * block]
        queries = queries[: _capacity(candidates)]

        rows = [candidates.of(node) for node in queries]
        starts = np.cumsum([0, *map(len, rows)])
        pairs = np.stack([np.repeat(queries, np.diff(starts)), np.concatenate(rows)], axis=1).astype(np.int32)
        adjacency = adjacency_matrix(cut.edges, dataset.num_nodes)
        is_edge = [np.isin(row, adjacency[[node]].indices) for node, row in zip(queries, rows, strict=True)]
        test = QuerySet(
            Batch(TextGraph(cut.all_texts, cut.old_edges), pairs), Neighbours(starts, np.concatenate(is_edge))
        )
        training, valid = TextGraph(cut.old_texts, _training_edges(cut)), self._validation(cut)
        split = Split(
            **cut.split_facts(),
            digest=array_digest(cut.nodes, cut.parts, queries, *candidates.by_side.values(), valid.ranking_pairs),
            shared=is_dated and fits,
            train=len(cut.members(TRAINING)),
            valid=len(cut.members(VALIDATION)),
            test=len(queries),
            unused=len(cut.members(NEW)) - len(queries),
            candidates=max(map(len, rows)),
            visible_at_test="the edges among training and validation nodes",
        )
        return Problem(
            split=split,
            graph=training,
            supervision=(valid,),
            validation=ranking_validation(training, valid),
            test=test,
            quick=test.first(QUICK_QUERIES),
            nodes=cut.nodes,
            subjects=queries[:, None],
            about=describe(dataset, cut.nodes[queries, None], degrees=None),
        )

    def training(self, dataset: Dataset) -> Training:
        cut = Newcomers.none_yet(dataset, self.stream(self.name))
        _require_edges(cut)
        graph = TextGraph(cut.old_texts, _training_edges(cut))
        return Training(graph, (self._validation(cut),), TextGraph(cut.old_texts, cut.old_edges))

    def _candidates_and_queries(self, cut: Newcomers) -> tuple[_Partners, NDArray]:
        stream = self.stream(self.name)
        candidates = _Partners.among(cut, stream.branch("candidates").permutation(cut.old_count), MAX_CANDIDATES)
        arriving = cut.edges[cut.edges[:, 1] >= cut.old_count]
        queries = np.unique(arriving[np.isin(arriving[:, 0], np.concatenate([*candidates.by_side.values()])), 1])
        return candidates, queries[stream.branch("queries").order(cut.nodes[queries])]

    def _validation(self, cut: Newcomers) -> LabelledPairs:
        """Drawn from the old nodes and their edges alone."""
        stream, positives = self.stream(self.name).branch("validation"), _validation_edges(cut)
        positives = positives[stream.order(*positives.T)]
        partners, known = _Partners.among(cut, cut.members(TRAINING)), adjacency_matrix(positives, cut.old_count)

        # One uniform training node for each edge; the few that are neighbours are left out.
        others = positives.copy()
        for side, nodes in partners.by_side.items():
            if len(own := np.flatnonzero(partners.sides[positives[:, 0]] == side)):
                others[own, 1] = nodes[stream.branch("pool").below(len(nodes), own)]
        pairs = np.concatenate([positives, others[known[others[:, 0], others[:, 1]] == 0]])
        order = stream.branch("pairs").permutation(len(pairs))

        listed = positives[:LISTED_VALID]
        ends = np.full((len(listed), 1 + VALIDATION_NEGATIVES), -1)
        for row, (node, neighbour) in enumerate(listed):
            strangers = np.setdiff1d(partners.of(node), known[[node]].indices, assume_unique=True)
            drawn = strangers[stream.branch("list", row).distinct(len(strangers), VALIDATION_NEGATIVES)]
            ends[row, : 1 + len(drawn)] = [neighbour, *drawn]
        ranking_pairs, rows = _distinct_pairs(listed[:, 0], ends, cut.old_count, stream.branch("ranking"))
        return LabelledPairs(pairs[order], (order < len(positives)).astype(np.int64), ranking_pairs, rows)


def _require_edges(cut: Newcomers) -> None:
    if not len(_training_edges(cut)):
        raise TagboardError(f"No edge joins two training nodes in '{cut.dataset.name}'. {_TOO_SPARSE}")
    if not len(_validation_edges(cut)):
        raise TagboardError(f"No validation node has an edge to a training node in '{cut.dataset.name}'. {_TOO_SPARSE}")


def _capacity(candidates: _Partners) -> int:
    return MAX_PAIRS // max(1, *map(len, candidates.by_side.values()))


def _training_edges(cut: Newcomers) -> NDArray:
    return cut.old_edges[(cut.parts[cut.old_edges] == TRAINING).all(axis=1)]


def _validation_edges(cut: Newcomers) -> NDArray:
    """As (validation node, training node)."""
    edges = cut.old_edges[np.ptp(cut.parts[cut.old_edges], axis=1) > 0]
    return np.where(cut.parts[edges[:, :1]] == VALIDATION, edges, edges[:, ::-1])


def _distinct_pairs(nodes: NDArray, ends: NDArray, count: int, stream: Stream) -> tuple[NDArray, NDArray]:
    """Each pair of a node and one of its row of `ends`, once and shuffled; and `ends` as places among them."""
    keys, places = np.unique((nodes[:, None] * count + ends)[ends >= 0], return_inverse=True)
    order, rows = stream.order(keys), np.full(ends.shape, -1, np.int32)
    rows[ends >= 0] = np.argsort(order)[places]
    return np.stack(np.divmod(keys[order], count), axis=1), rows


SETTINGS = (NewNodeLinks(), NewNodeClasses())
