"""Finished runs -> factsheet. A pure function, so that `validate` can do it again and compare."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tagboard.metrics.classification import macro_f1
from tagboard.metrics.equations import mean_degradation, overhead_ratio
from tagboard.metrics.intervals import half_width
from tagboard.protocol import settings
from tagboard.protocol.group_gaps import group_gaps
from tagboard.results.outcomes import FinishedRun, measured
from tagboard.schema.dataset import DatasetFacts
from tagboard.schema.factsheet import (
    Budget,
    Channel,
    Consistency,
    Cost,
    Factsheet,
    Fairness,
    Outcomes,
    Provenance,
    Reproducibility,
    Robustness,
    Run,
    Score,
    ScoredEntry,
    Split,
    Summary,
    Timing,
    Transfer,
)
from tagboard.schema.versions import HEADLINE, METRICS, PROTOCOL_VERSION, QUICK_METRIC, SCHEMA_VERSION, Task

_NOT_INDUCTIVE = "The entry is not inductive: it is tied to the graph that it was fitted on."
_NOT_ASKED = "Left out by --metrics."
_TIMED = (
    "warm_seconds_per_query",
    "cold_seconds_per_query",
    "gnn_warm_seconds_per_query",
    "gnn_cold_seconds_per_query",
    "warm_overhead_ratio",
    "overhead_ratio",
    "overhead_interval",
)


@dataclass(frozen=True)
class Subject:
    """All that a factsheet holds besides what its runs measured."""

    entry: ScoredEntry
    dataset: DatasetFacts
    task: Task
    split: Split
    budget: Budget
    provenance: Provenance

    @classmethod
    def of(cls, sheet: Factsheet) -> Subject:
        return cls(sheet.entry, sheet.dataset, sheet.task, sheet.split, sheet.cost.budget, sheet.provenance)


def assemble(subject: Subject, finished: Sequence[FinishedRun], outcomes: Outcomes) -> Factsheet:
    """Each measure comes from the runs that took it, and is a string where it has only a reason."""
    runs = [each.run for each in finished]
    scores = {metric: _score(subject.task, metric, finished) for metric in METRICS[subject.task]}
    headline = scores[HEADLINE[subject.task]]
    measures = {
        "transfer": _transfer(subject, runs),
        "robustness": _robustness(subject, runs),
        "reproducibility": _reproducibility(subject, runs, headline),
        "consistency": _consistency(subject, runs),
        "fairness": _fairness(subject, finished, headline),
    }
    cost, cost_reasons = _cost(subject, runs)
    reasons = {f"scores.{name}": score for name, score in scores.items() if isinstance(score, str)}
    reasons |= {name: measure for name, measure in measures.items() if isinstance(measure, str)}
    return Factsheet(
        schema_version=SCHEMA_VERSION,
        protocol_version=PROTOCOL_VERSION,
        entry=subject.entry,
        dataset=subject.dataset,
        task=subject.task,
        split=subject.split,
        scores=_nulled(scores),
        **_nulled(measures),
        cost=cost,
        not_measured=reasons | cost_reasons,
        provenance=subject.provenance,
        outcomes=outcomes,
        runs=runs,
    )


def _nulled(measures: dict[str, Any]) -> dict[str, Any]:
    return {name: None if isinstance(measure, str) else measure for name, measure in measures.items()}


def _needs_level(level: int) -> str:
    return f"It is taken at level {level}; run again with --level {level}."


def _summary(values: list[float]) -> dict[str, Any]:
    mean = statistics.fmean(values)
    spread = math.sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1)) if values[1:] else None
    return {"mean": mean, "std": spread, "runs": values}


def _score(task: Task, metric: str, finished: Sequence[FinishedRun]) -> Score | str:
    asked = [each.outcomes for each in finished if metric in each.run.metrics]
    if metric == "macro_f1":
        values = [macro_f1(columns["label"], columns["predicted"]) for columns in asked]
    else:
        values = [float(found.mean()) for columns in asked if (found := measured(columns, metric)) is not None]
    if not values:
        return finished[0].run.not_measured.get(f"scores.{metric}", _NOT_ASKED)
    valid = [each.run.validation for each in finished if each.run.validation is not None]
    return Score(
        **_summary(values),
        validation=Summary(**_summary(valid)) if valid and metric == HEADLINE[task] else None,
    )


def _transfer(subject: Subject, runs: list[Run]) -> dict[str, Transfer] | str:
    if not subject.entry.inductive:
        return _NOT_INDUCTIVE
    if not subject.entry.transfers:
        return "The entry declares that it does not transfer."
    transfers = {
        target: Transfer(
            **_summary([run.transfer[target].score for run in runs if target in run.transfer]),
            metric=QUICK_METRIC[subject.task],
            chance=first.chance,
            dataset_digest=first.dataset_digest,
        )
        for target, first in runs[0].transfer.items()
    }
    return transfers or "No target was named for this source; transfer to it is in the other dataset's factsheet."


def _robustness(subject: Subject, runs: list[Run]) -> Robustness | str:
    taken = [run.robustness for run in runs if run.robustness]
    if not taken:
        return _needs_level(2) if subject.entry.inductive else _NOT_INDUCTIVE
    reaching = settings.REACHING[subject.entry.modality]
    rate = str(settings.MCR_RATE)
    losses = [mean_degradation(run.clean, [run.retained[kind][rate] for kind in reaching]) for run in taken]
    return Robustness(
        metric=QUICK_METRIC[subject.task],
        rates=list(settings.RATES),
        mcr_rate=settings.MCR_RATE,
        mcr_corruptions=reaching,
        clean=Summary(**_summary([run.clean for run in taken])),
        retained={
            kind: {rate: Summary(**_summary([run.retained[kind][rate] for run in taken])) for rate in rates}
            for kind, rates in taken[0].retained.items()
        },
        mcr=statistics.fmean(losses),
        mcr_runs=losses,
    )


def _reproducibility(subject: Subject, runs: list[Run], headline: Score | str) -> Reproducibility | str:
    if runs[0].level < 2:
        return _needs_level(2)
    if isinstance(headline, str):
        return headline
    if headline.std is None:
        return "A variance needs two runs or more."
    return Reproducibility(metric=HEADLINE[subject.task], variance=headline.std**2)


def _consistency(subject: Subject, runs: list[Run]) -> Consistency | str:
    taken = [run.consistency for run in runs if run.consistency]
    if not taken:
        return runs[0].not_measured.get("consistency", _needs_level(3)) if subject.entry.inductive else _NOT_INDUCTIVE
    gtce = statistics.fmean(run.gtce for run in taken)
    # Runs on one split probe the same nodes, so more of them do not narrow the interval.
    independent = taken[0].probes if subject.split.shared else sum(run.probes for run in taken)
    margin = half_width(statistics.fmean(run.std**2 for run in taken) / independent, independent - 1)

    def channel(channels: list[Channel]) -> Channel:
        return Channel(tau=statistics.fmean(c.tau for c in channels), mass=statistics.fmean(c.mass for c in channels))

    return Consistency(
        method=settings.EXPLANATION_METHOD,
        probes=round(statistics.fmean(run.probes for run in taken)),
        text=channel([run.text for run in taken]),
        graph=channel([run.graph for run in taken]),
        gtce=gtce,
        interval=(max(gtce - margin, -1), min(gtce + margin, 1)),
        runs=[run.gtce for run in taken],
    )


def _fairness(subject: Subject, finished: Sequence[FinishedRun], headline: Score | str) -> Fairness | str:
    if finished[0].run.level < 3:
        return _needs_level(3)
    if isinstance(headline, str):
        return headline
    metric = HEADLINE[subject.task]
    return group_gaps([each.outcomes for each in finished if metric in each.run.metrics], metric, subject.split.shared)


def _cost(subject: Subject, runs: list[Run]) -> tuple[Cost, dict[str, str]]:
    timing = runs[0].timing
    cost = Cost(
        fit_seconds=statistics.fmean(run.fit_seconds for run in runs),
        peak_memory_bytes=max((run.peak_memory_bytes for run in runs if run.peak_memory_bytes), default=None),
        parameters=runs[0].parameters,
        encoder_parameters=sum(encoder.parameters for encoder in subject.provenance.encoders.values()),
        budget=subject.budget,
        **(_overhead(timing) if timing else dict.fromkeys(_TIMED)),
    )
    reasons = {
        "peak_memory_bytes": "The model had no process of its own to measure.",
        "parameters": "The fitted model holds no torch module or array to count.",
    }
    return cost, {f"cost.{name}": reasons.get(name, _needs_level(3)) for name, value in cost if value is None}


def _overhead(timing: Timing) -> dict[str, Any]:
    warm, gnn_warm = statistics.median(timing.seconds), statistics.median(timing.gnn_seconds)
    cold, gnn_cold = warm + timing.feature_seconds, gnn_warm + timing.gnn_feature_seconds
    ratios = [
        overhead_ratio(own + timing.feature_seconds, gnn + timing.gnn_feature_seconds)
        for own, gnn in zip(timing.seconds, timing.gnn_seconds, strict=True)
    ]
    per_query = [seconds / timing.queries for seconds in (warm, cold, gnn_warm, gnn_cold)]
    overheads = [overhead_ratio(warm, gnn_warm), overhead_ratio(cold, gnn_cold), (min(ratios), max(ratios))]
    return dict(zip(_TIMED, [*per_query, *overheads], strict=True))
