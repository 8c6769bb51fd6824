"""An entry fitted on the sample graph, and the ways in which the checks question it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes
from tagboard.data.draws import Stream
from tagboard.errors import EntryError
from tagboard.protocol.examination import REPEAT_NOISE_FACTOR
from tagboard.protocol.features import Features
from tagboard.protocol.handover import GraphFiles
from tagboard.protocol.interview import Interview, labelled
from tagboard.protocol.questions import NodeTexts, Questions
from tagboard.runner.process.remote import Worker
from tagboard.runner.process.worker import ModelSpec, WorkerOptions, start_worker
from tagboard.schema.factsheet import ScoredEntry
from tagboard.submission.sample import sample_dataset

type Change = Callable[[GraphFiles], GraphFiles]
_EXTRA_NODES = 7


def shuffled(count: int) -> NDArray:
    return Stream("check").order(np.arange(count))


def distance(one: NDArray, other: NDArray) -> float:
    return float(np.sqrt(np.mean((one - other) ** 2)))


@dataclass(frozen=True)
class _ChangedFeatures(Features):
    change: Change

    def graph(self, texts: NodeTexts, edges: NDArray) -> GraphFiles:
        return self.change(super().graph(texts, edges))


@dataclass
class Trial:
    manifest: ScoredEntry
    spec: ModelSpec
    options: WorkerOptions
    questions: Questions
    features: Features

    def __post_init__(self) -> None:
        self._workers = ExitStack()
        self._worker: Worker | None = None
        self.changed_inputs: set[str] = set()
        self.graph = self.features.graph(self.questions.texts, self.questions.arrays["edges"])
        self.is_link = self.questions.task == "link"
        self.method = "score" if self.is_link else "classify"
        self.known = None if self.is_link else labelled(self.questions, "train")
        is_empty = np.array([not text for text in sample_dataset().texts])
        is_odd = is_empty | (np.bincount(self.graph.edges.ravel(), minlength=len(is_empty)) == 0)
        self.empty_row = self.graph.rows[is_empty.argmax()]
        queries, odd = self.questions.arrays["queries"], np.flatnonzero(is_odd)
        self.queries = queries[~is_odd[queries].reshape(len(queries), -1).any(axis=1)]
        self.odd_queries = odd
        if self.is_link:  # with each other, and with ordinary nodes
            partners = np.concatenate([np.roll(odd, 1), np.resize(self.queries[:, 0], len(odd))])
            self.odd_queries = np.stack([np.tile(odd, 2), partners], axis=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._workers.close()

    def fitted(self) -> Worker:
        """A failure ends a worker, so the next check gets a new one."""
        if self._worker is None:
            worker = self._workers.enter_context(start_worker(self.spec, self.options))
            Interview(worker, self.features, self.questions).fit()
            self._worker = worker
        return self._worker

    def ask(
        self, queries: NDArray | None = None, graph: GraphFiles | None = None, known: LabelledNodes | None = None
    ) -> NDArray:
        """Answers of the right shape, to the ordinary queries on the test-time graph unless told otherwise."""
        queries, known = self.queries if queries is None else queries, known or self.known
        worker, self._worker = self.fitted(), None
        values = worker.ask(graph or self.graph, queries, known).values
        self.changed_inputs.update(worker.changed_inputs())
        self._worker = worker
        shape = (len(queries), len(known.class_names)) if known else (len(queries),)
        if values.shape != shape:
            raise EntryError(f"`{self.method}` returned shape {list(values.shape)}, not {list(shape)}.")
        return values

    @cached_property
    def first(self) -> NDArray:
        return self.ask()

    @cached_property
    def noise(self) -> float:
        """How far two answers to the same question differ, as they do for a model that samples."""
        _ = self.first
        return distance(self.ask(), self.ask())

    def differ(self, one: NDArray, other: NDArray, tolerance: float) -> bool:
        """By more than noise, and by more than `tolerance` times the answers' spread."""
        floor = max(tolerance * self.first.std(), REPEAT_NOISE_FACTOR * self.noise, 1e-6 * np.abs(self.first).max())
        return not distance(one, other) <= floor

    def without_edges(self) -> GraphFiles:
        return replace(self.graph, edges=self.graph.edges[:0])

    def without_words(self) -> GraphFiles:
        return replace(self.graph, rows=np.full_like(self.graph.rows, self.empty_row))

    def ask_renumbered(self) -> NDArray:
        """The same question about the same graph, with other node numbers and a few more isolated nodes."""
        new = shuffled(len(self.graph.rows) + _EXTRA_NODES)
        rows = np.empty_like(new)
        rows[new] = np.resize(self.graph.rows, len(new))
        known = self.known and replace(self.known, nodes=new[self.known.nodes])
        return self.ask(new[self.queries], replace(self.graph, rows=rows, edges=new[self.graph.edges]), known)

    def refit(self, change: Change = lambda graph: graph) -> NDArray:
        """The first answers of another fit with the same seed, on graphs changed as given."""
        with replace(self, features=_ChangedFeatures(**vars(self.features), change=change)) as other:
            return other.ask(self.queries)
