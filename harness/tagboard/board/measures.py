"""The seven measures of one result, each either measured or missing for a reason."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import or_
from statistics import fmean, variance
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tagboard.measures.measure import Columns
from tagboard.metrics.equations import Axis
from tagboard.metrics.significance import Interval, variance_interval
from tagboard.results.factsheets import Result
from tagboard.schema.factsheet import Factsheet, Fairness, Score, Summary, Transfer
from tagboard.schema.versions import STANDARD

type Mark = Literal["older code", "entry changed", "self-run", "cut to the sample"]

HIGHER_IS_BETTER: frozenset[Axis] = frozenset({"ssp", "cmt", "gtce"})
USUAL_SOURCE = "cora"
ID_COLUMNS = ("node", "source", "target")


@dataclass(frozen=True)
class Missing:
    reason: str
    """A clause, with no capital or full stop."""


@dataclass(frozen=True)
class Measured:
    value: float
    runs: Sequence[float] = ()
    """The value in each run; for FR, the scores whose variance it is. Empty where runs are pooled."""
    interval: Interval | None = None
    """For the measures that are not compared run by run."""

    def in_first(self, runs: int, axis: Axis) -> Measured:
        """As it would be had there been no later runs."""
        if len(self.runs) <= runs:
            return self
        kept = self.runs[:runs]
        if axis == "fr":
            return Measured(variance(kept), kept, variance_interval(variance(kept), runs))
        return Measured(fmean(kept), kept)


@dataclass(frozen=True)
class Arrival:
    """What a model that was fitted on another dataset scored on this one."""

    source: str
    source_key: tuple[str, str]
    """The digests of the source's data and split."""
    transfer: Transfer


@dataclass(frozen=True, eq=False)
class Contestant:
    """A result with the transfers to its dataset, which other factsheets of the entry hold."""

    result: Result
    arrivals: Sequence[Arrival] = ()
    """The first gives CMT."""
    marks: Sequence[Mark] = ()

    @cached_property
    def sheet(self) -> Factsheet:
        return self.result.sheet

    @cached_property
    def name(self) -> str:
        return self.sheet.entry.name

    @property
    def metric(self) -> str:
        return self.sheet.headline

    @property
    def headline(self) -> Score | None:
        return self.sheet.scores.get(self.metric)

    @property
    def runs(self) -> int:
        """Those that took the headline metric, if any did."""
        return len((self.headline or self.sheet).runs)

    @property
    def validation_scores(self) -> Summary | None:
        return self.headline.validation if self.headline else None

    def validation(self, runs: int | None = None) -> float | None:
        """The mean of the first runs, to choose by. None also where the entry has trained on that data."""
        found = self.validation_scores
        return fmean(found.runs[:runs]) if found and not self.sheet.entry.trains_on_validation else None

    @cached_property
    def answered(self) -> list[Columns]:
        """For each run that took the headline metric, the outcomes of the queries that it counts."""
        taken = (each.outcomes for each in self.result.finished if self.metric in each.run.metrics)
        kept = ((columns, ~np.isnan(columns[self.metric])) for columns in taken if self.metric in columns)
        return [{name: values[rows] for name, values in columns.items()} for columns, rows in kept if rows.any()]

    @cached_property
    def outcomes(self) -> NDArray:
        """Of the headline metric, [runs, queries]; for runs that ask the same queries."""
        return np.array(self.result.outcomes(self.metric), dtype=np.float64)

    @cached_property
    def distinct_queries(self) -> Sequence[int]:
        """How many the first run has asked, the first two, and so on."""
        sizes = [len(run) for run in self.result.outcomes(self.metric)]
        if self.sheet.split.shared:
            return sizes
        if not (ids := [name for name in ID_COLUMNS if name in self.answered[0]]):  # schema 1
            return list(accumulate(sizes))
        asked = (set(zip(*(run[name].tolist() for name in ids), strict=True)) for run in self.answered)
        return [len(so_far) for so_far in accumulate(asked, or_)]

    @property
    def self_run(self) -> bool:
        return self.sheet.provenance.self_run

    @property
    def uses_language_model(self) -> bool:
        """True also where Tagboard cannot know: a model in a notebook or another program need declare nothing."""
        entry = self.sheet.entry
        unknown = self.self_run or (self.sheet.provenance.in_process and entry.modality == "text")
        return unknown or entry.modality == "fusion" or bool(entry.pretrained)

    @property
    def fit_seconds(self) -> float | None:
        """Once the texts are encoded. None for a self-run result, which Tagboard did not time."""
        return None if self.self_run else self.sheet.cost.fit_seconds

    @property
    def seconds_from_text(self) -> float | None:
        """To encode the texts and fit. None where that was not recorded."""
        cost = self.sheet.cost
        encoding = cost.encoding_seconds if self.sheet.entry.encoders else 0
        if encoding is None or self.fit_seconds is None:
            return None
        # Prompts made in `fit` are in its time. An entry that prompts only to answer would else look free.
        return encoding + max(self.fit_seconds, sum(each.seconds for each in cost.language_models.values()))

    @property
    def memory_from_text(self) -> int | None:
        """The encoder's peak or the model's, which follow each other. Prompted models run beside the model."""
        cost = self.sheet.cost
        encoding = cost.encoding_peak_memory_bytes if self.sheet.entry.encoders else 0
        if encoding is None or cost.peak_memory_bytes is None:
            return None
        prompted = sum(each.peak_memory_bytes or 0 for each in cost.language_models.values())
        return max(encoding, cost.peak_memory_bytes + prompted)

    @property
    def pretrained_parameters(self) -> int:
        cost = self.sheet.cost
        return cost.encoder_parameters + sum(each.parameters or 0 for each in cost.language_models.values())

    @property
    def parameters(self) -> int | None:
        """The model's and its language models'; None where there are none to count."""
        return (self.sheet.cost.parameters or 0) + self.pretrained_parameters or None

    @cached_property
    def measures(self) -> dict[Axis, Measured | Missing]:
        sheet, score = self.sheet, self.headline
        robustness, consistency, fairness = sheet.robustness, sheet.consistency, sheet.fairness
        return {
            "ssp": Measured(score.mean, score.runs) if score else why_missing(sheet, f"scores.{self.metric}"),
            "mcr": Measured(robustness.mcr, robustness.mcr_runs) if robustness else why_missing(sheet, "robustness"),
            "fr": self._reproducibility(),
            "cmt": self.transfer_from(self.arrivals[0]) if self.arrivals else self._no_transfer(),
            "cmf": Measured(fairness.gap, interval=_gap_interval(fairness))
            if fairness
            else why_missing(sheet, "fairness"),
            "gtce": Measured(consistency.gtce, interval=consistency.interval)
            if consistency
            else why_missing(sheet, "consistency"),
            "for": Measured(sheet.cost.overhead_ratio, interval=sheet.cost.overhead_interval)
            if sheet.cost.overhead_ratio is not None
            else why_missing(sheet, "cost.overhead_ratio"),
        }

    def transfer_from(self, other: Arrival) -> Measured | Missing:
        """CMT from the same source as another entry's."""
        for arrival in self.arrivals:
            if arrival.source_key == other.source_key:
                return Measured(arrival.transfer.mean, arrival.transfer.runs)
        return Missing(f"no transfer from {other.source}")

    def _reproducibility(self) -> Measured | Missing:
        found, score = self.sheet.reproducibility, self.headline
        if found is None or score is None:
            return why_missing(self.sheet, "reproducibility")
        return Measured(found.variance, score.runs, variance_interval(found.variance, len(score.runs)))

    def _no_transfer(self) -> Missing:
        entry = self.sheet.entry
        if self.sheet.setting != STANDARD or self.sheet.sample:
            return Missing("it belongs to the standard setting, on the whole test set")
        if not entry.inductive:
            return Missing("the entry is not inductive")
        if not entry.transfers:
            return Missing("the entry does not transfer")
        if self.sheet.transfer or self.sheet.dataset.name == USUAL_SOURCE:
            return Missing("does not apply to the source of transfer")
        return Missing("no run on another dataset had this one as its target")


def pick_on_validation(contestants: Iterable[Contestant]) -> Contestant | None:
    """The best on the runs that all of them have. None if none has a validation score."""
    candidates = [each for each in contestants if each.validation() is not None and not each.self_run]
    runs = min((each.runs for each in candidates), default=0)
    return min(candidates, key=lambda each: (-(each.validation(runs) or 0), each.name), default=None)


def why_missing(sheet: Factsheet, path: str) -> Missing:
    reason = sheet.not_measured.get(path, "not measured").rstrip(".")
    return Missing(reason[:1].lower() + reason[1:] if reason[1:2].islower() or reason[1:2] == " " else reason)


def _gap_interval(fairness: Fairness) -> Interval | None:
    """CMF is a mean of absolute gaps, so it is off by no more than they are on average."""
    if not fairness.attributes:
        return None
    reach = fmean((each.interval[1] - each.interval[0]) / 2 for each in fairness.attributes.values())
    return max(fairness.gap - reach, 0), fairness.gap + reach
