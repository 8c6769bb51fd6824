"""What every measure is given, and what it gives."""

import math
import statistics
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagboard.measures.metrics import find_metric
from tagboard.measures.scope import Scope
from tagboard.schema.dataset import DatasetFacts
from tagboard.schema.factsheet import Budget, Factsheet, Provenance, Run, ScoredEntry, Split
from tagboard.schema.manifest import Manifest
from tagboard.settings import find_setting
from tagboard.settings.benchmark import Benchmark
from tagboard.settings.problem import Problem
from tagboard.settings.setting import Setting
from tagboard.tasks.asker import Asker
from tagboard.tasks.queries import Batch, QuerySet

NOT_INDUCTIVE = "The entry is not inductive: it is tied to the graph that it was fitted on."
FROM_AN_ENDPOINT = "It cannot be reproduced: it rests on an endpoint's model, which may change or go."
STANDARD_ONLY = "It belongs to the standard setting."

type Columns = dict[str, NDArray]
"""One value per test query; NaN where a metric leaves a query out."""


@dataclass(frozen=True)
class FinishedRun:
    run: Run
    outcomes: Columns


def measured(columns: Columns, metric: str) -> NDArray | None:
    """A metric's outcomes in one run, or None if the run did not take it."""
    values = columns.get(metric, np.empty(0))
    values = values[~np.isnan(values)]
    return values if len(values) else None


@dataclass(frozen=True)
class Subject:
    """All that a factsheet holds besides what its runs measured."""

    entry: ScoredEntry
    entry_code: str | None
    dataset: DatasetFacts
    setting: Setting
    sample: int | None
    split: Split
    headline: str
    budget: Budget
    provenance: Provenance
    baselines_left_out: dict[str, str] = field(default_factory=dict)

    @classmethod
    def on(cls, benchmark: Benchmark, scope: Scope, entry: ScoredEntry, budget: Budget, origin: Provenance) -> Subject:
        split, headline = benchmark.problem(0, scope.metrics).load().split, benchmark.outline.headline
        origin = origin.model_copy(update={"not_reproducible": FROM_AN_ENDPOINT if entry.endpoints else None})
        return cls(entry, None, benchmark.facts, benchmark.setting, benchmark.sample, split, headline, budget, origin)

    @classmethod
    def of(cls, sheet: Factsheet) -> Subject:
        same = ("entry", "entry_code", "dataset", "sample", "split", "headline", "provenance", "baselines_left_out")
        setting = find_setting(sheet.task, sheet.setting)
        return cls(**{key: getattr(sheet, key) for key in same}, setting=setting, budget=sheet.cost.budget)


@dataclass(frozen=True)
class Wanted:
    """One run of a benchmark, and how much of it to measure."""

    benchmark: Benchmark
    run: int
    scope: Scope
    targets: Sequence[Benchmark] = ()


@dataclass
class Fit:
    """A fitted model before its problem, and what the measures have noted of it so far."""

    asker: Asker
    setting: Setting
    problem: Problem
    headline: str
    run: int
    scope: Scope
    answers: NDArray
    """To the test batch, which is the first call after `fit`."""
    record: dict[str, Any] = field(default_factory=dict)
    """Keys of `Run`."""
    outcomes: Columns = field(default_factory=dict)
    not_measured: dict[str, str] = field(default_factory=dict)

    def score(self, queries: QuerySet, metric: str, batch: Batch | None = None) -> float:
        """Asks the queries, on a changed `batch` if there is one."""
        return find_metric(metric).score(queries.truth, self.asker.ask(batch or queries.batch))


@dataclass(frozen=True)
class Partly:
    """Figures of which some are null."""

    figures: Any
    reasons: dict[str, str]


class Measure(ABC):
    key: str
    """In the factsheet."""
    version = 1
    """Raise it when the same key comes to mean another number. Factsheets of the old version stay valid."""
    level = 1

    def obstacle(self, entry: Manifest, setting: Setting) -> str | None:
        """Why it is never taken of this entry in this setting."""
        return None

    def prepare(self, wanted: Wanted) -> Any:
        """What `ask` needs of the dataset, the same for every entry. Large parts come from `benchmark.cached`."""
        return None

    def ask(self, fit: Fit, prepared: Any) -> None:  # noqa: B027
        """Asks the model, and notes what it found on `fit`."""

    def calls(self, problem: Problem, prepared: Any) -> list[int]:
        """The most queries in each call that `ask` makes."""
        return []

    @abstractmethod
    def figures(self, subject: Subject, finished: Sequence[FinishedRun]) -> Any:
        """A pure function of the runs: the figures, a `Partly`, or the reason why there are none."""


def needs_level(level: int) -> str:
    return f"It is taken at level {level}; run again with --level {level}."


def summary(values: list[float]) -> dict[str, Any]:
    mean = statistics.fmean(values)
    spread = math.sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1)) if values[1:] else None
    return {"mean": mean, "std": spread, "runs": values}
