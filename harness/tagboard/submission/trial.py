"""An entry fitted on the sample graph, and the ways in which the checks question it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tagboard.data.draws import Stream
from tagboard.measures.audit import distance, drift, rounding
from tagboard.runner.materials import Launch
from tagboard.settings.problem import Problem, degrees_in
from tagboard.settings.setting import Setting
from tagboard.submission.sample import sample_dataset
from tagboard.tasks.asker import Asker
from tagboard.tasks.queries import Batch, TextGraph

type Change = Callable[[TextGraph], TextGraph]
_EXTRA_NODES = 7
_MOST_QUERIES = 300


def shuffled(count: int) -> NDArray:
    return Stream("check").order(np.arange(count))


def with_rows(graph: TextGraph, rows: NDArray) -> TextGraph:
    """With the same texts dealt otherwise."""
    return replace(graph, texts=replace(graph.texts, rows=rows))


@dataclass
class Trial:
    launch: Launch
    setting: Setting
    problem: Problem
    change: Change = lambda graph: graph
    """Made to every graph that the model is shown."""

    def __post_init__(self) -> None:
        self._workers = ExitStack()
        self._asker: Asker | None = None
        self.changed_inputs: set[str] = set()
        self.manifest, self.task, quick = self.launch.features.manifest, self.setting.task, self.problem.quick.batch
        self.takes_other_nodes = self.manifest.inductive and self.manifest.transfers
        is_empty = np.array([not sample_dataset().texts[node] for node in self.problem.nodes])
        is_old = np.arange(len(is_empty)) < self.problem.graph.num_nodes  # a new node may rightly have no edge
        is_odd = is_empty | (is_old & (degrees_in(quick.graph) == 0))
        self._empty_row = quick.graph.texts.rows[is_empty.argmax()]
        ordinary = quick.queries[~is_odd[quick.queries].reshape(len(quick.queries), -1).any(axis=1)]
        self.batch = quick.of(ordinary[np.sort(shuffled(len(ordinary))[:_MOST_QUERIES])])
        self.odd = quick.of(self.task.queries_about(np.flatnonzero(is_odd), self.batch.queries.ravel()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._workers.close()

    def fitted(self) -> Asker:
        """A failure ends a worker, so the next check gets a new one."""
        if self._asker is None:
            asker = self._workers.enter_context(self.launch.asker())
            asker.fit(self.change(self.problem.graph), self.problem.supervision)
            self._asker = asker
        return self._asker

    def ask(self, batch: Batch) -> NDArray:
        """Answers of the right shape, finite or not."""
        asker, self._asker = self.fitted(), None
        values = asker.timed(replace(batch, graph=self.change(batch.graph)), finite=False).values
        self.changed_inputs.update(asker.model.status().changed_inputs)
        self._asker = asker
        return values

    def ask_twin(self, batch: Batch, change: Change = lambda graph: graph) -> NDArray:
        """The first answers of another fit with the same seed."""
        with replace(self, change=change) as twin:
            return twin.ask(batch)

    @cached_property
    def first(self) -> NDArray:
        return self.ask(self.batch)

    @cached_property
    def is_noisy(self) -> bool:
        """Whether the same question gets other answers, as from a model that samples."""
        return any(distance(self.first, self.ask(self.batch)) > rounding(self.first, 0) for _ in range(2))

    def drift(self, answers: NDArray, tolerance: float, places: NDArray | slice = slice(None)) -> float:
        """How far answers are from the ordinary ones in these places, beyond noise and a share of their spread."""
        if not np.isfinite(answers).all():
            return np.inf
        ordinary = chain([self.first], map(self.ask, repeat(self.batch)))
        return drift(answers, lambda: next(ordinary)[places], rounding(self.first, tolerance))

    def without_edges(self) -> Batch:
        return self.batch.on(edges=self.batch.graph.edges[:0])

    def without_words(self) -> Batch:
        graph = self.batch.graph
        return replace(self.batch, graph=with_rows(graph, np.full_like(graph.texts.rows, self._empty_row)))

    def renumbered(self) -> Batch:
        """The same queries about the same graph, with other node numbers and a few more isolated nodes."""
        graph, known = self.batch.graph, self.batch.known
        new = shuffled(graph.num_nodes + _EXTRA_NODES)
        rows = np.empty_like(new)
        rows[new] = np.resize(graph.texts.rows, len(new))
        graph = replace(with_rows(graph, rows), edges=new[graph.edges])
        return Batch(graph, new[self.batch.queries], known and replace(known, nodes=new[known.nodes]))
