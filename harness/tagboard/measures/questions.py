"""One run: its questions, prepared once for every entry, and how they are put to a model."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tagboard.data.draws import Stream
from tagboard.measures import MEASURES, audit
from tagboard.measures.measure import FinishedRun, Fit, Wanted
from tagboard.measures.scope import Scope
from tagboard.records import Stored
from tagboard.schema.factsheet import Run
from tagboard.schema.manifest import Manifest
from tagboard.settings.benchmark import text_sets_in
from tagboard.settings.problem import Problem
from tagboard.settings.setting import Setting
from tagboard.tasks.asker import Asker
from tagboard.tasks.queries import Batch

type NewAsker = Callable[[], AbstractContextManager[Asker]]
"""Gives a new, unfitted model with the run's seed."""


@dataclass(frozen=True)
class Conditions:
    code_digest: str
    device: str
    sandboxed: bool = False
    twin: bool = False
    """Whether a second model audits this run."""


@dataclass(frozen=True)
class Questions:
    """Small enough to send to another machine: the arrays stay on disk."""

    setting: Setting
    headline: str
    run: int
    scope: Scope
    problem: Stored[Problem]
    prepared: dict[str, Any]
    """By the key of each measure that is taken."""

    @classmethod
    def of(cls, wanted: Wanted, entry: Manifest) -> Questions:
        benchmark, scope = wanted.benchmark, wanted.scope
        problem = benchmark.problem(wanted.run, scope.metrics)
        taken = [each for each in MEASURES if each.level <= scope.level and not each.obstacle(entry, benchmark.setting)]
        prepared = {measure.key: measure.prepare(wanted) for measure in taken}
        return cls(benchmark.setting, benchmark.outline.headline, wanted.run, scope, problem, prepared)

    def text_sets(self) -> list[Path]:
        return text_sets_in([self.problem, self.prepared])

    def call_sizes(self) -> Iterator[int]:
        """The number of queries in each call; timing may take fewer calls."""
        problem = self.problem.load()
        for measure in (each for each in MEASURES if each.key in self.prepared):
            yield from measure.calls(problem, self.prepared[measure.key])
        yield from (len(each.places) for each in audit.Unhinted.of(problem.test, Stream("audit")))
        yield min(audit.REPEATED_QUERIES, len(problem.test.batch.queries))

    def put_to(self, new_asker: NewAsker, conditions: Conditions) -> FinishedRun:
        problem = self.problem.load()
        with new_asker() as asker:
            fitted = asker.fit(problem.graph, problem.supervision)
            answers = asker.ask(problem.test.batch)
            fit = Fit(asker, self.setting, problem, self.headline, self.run, self.scope, answers)
            for measure in (each for each in MEASURES if each.key in self.prepared):
                measure.ask(fit, self.prepared[measure.key])
            # Last, so that they change no score of a model that samples.
            audit.check_hints(problem.test, answers, asker.ask, Stream("audit"))
            audit.check_repeats(problem.test, answers, asker.ask)
            status, features = asker.model.status(), asker.features

        def ask_twin(batch: Batch) -> NDArray:
            with new_asker() as twin:
                twin.fit(problem.graph, problem.supervision)
                return twin.ask(batch)

        if conditions.twin:
            audit.check_hints(problem.test, answers, ask_twin, Stream("audit", secrets.token_hex()))
        ran_models = bool(features.encoded) or any(each.parameters for each in fit.record["language_models"].values())
        used_device = conditions.device == "cpu" or status.used_accelerator or ran_models
        run = Run(
            seed=self.run,
            split_digest=problem.split.digest,
            code_digest=conditions.code_digest,
            sandboxed=conditions.sandboxed,
            audited=conditions.twin,
            device=conditions.device if used_device else "cpu",
            unused_device=None if used_device else conditions.device,
            training_precision=status.training_precision,
            level=self.scope.level,
            metrics=sorted(self.scope.metrics),
            targets=sorted(self.scope.targets),
            fit_seconds=max(fitted.seconds, 0),
            peak_memory_bytes=status.peak_memory_bytes,
            parameters=fitted.parameters,
            not_measured=fit.not_measured,
            **fit.record,
        )
        return FinishedRun(run, problem.about | fit.outcomes)
