"""SSP: the metrics on the clean test queries, and the headline metric on validation."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tagboard.measures.measure import Columns, FinishedRun, Fit, Measure, Partly, Subject, Wanted, measured, summary
from tagboard.measures.metrics import find_metric, in_order, usual_metrics
from tagboard.schema.factsheet import Score, Summary
from tagboard.settings.problem import Problem
from tagboard.tasks.truth import Truth


class Scores(Measure):
    key = "scores"

    def prepare(self, wanted: Wanted) -> bool:
        """Whether to ask the validation queries."""
        return wanted.benchmark.outline.headline in wanted.scope.metrics

    def ask(self, fit: Fit, validates: bool) -> None:
        outcomes, not_measured = judged(fit.scope.metrics, fit.problem.test.truth, fit.answers)
        fit.outcomes |= outcomes
        fit.not_measured |= not_measured
        if validates and fit.problem.validation:
            fit.record["validation"] = fit.score(fit.problem.validation, fit.setting.validation_metric)

    def calls(self, problem: Problem, validates: bool) -> list[int]:
        return [len(each.batch.queries) for each in (problem.test, validates and problem.validation) if each]

    def figures(self, subject: Subject, finished: Sequence[FinishedRun]) -> Partly:
        asked = (name for each in finished for name in each.run.metrics)
        names = in_order([subject.headline, *usual_metrics(subject.setting.truth), *asked])
        scores = {name: score_of(name, subject, finished) for name in names}
        return Partly(
            {name: None if isinstance(score, str) else score for name, score in scores.items()},
            {name: score for name, score in scores.items() if isinstance(score, str)},
        )


def judged(metrics: Iterable[str], truth: Truth, answers: NDArray) -> tuple[Columns, dict[str, str]]:
    """The outcomes, and the reason for each metric that has none."""
    outcomes, reasons = {}, {}
    for name in sorted(metrics):
        columns = find_metric(name).outcomes(truth, answers)
        if isinstance(columns, str):
            reasons[f"scores.{name}"] = columns
            continue
        for key, values in columns.items():
            unlisted = len(truth) - len(values)
            outcomes[key] = np.pad(values, (0, unlisted), constant_values=np.nan) if unlisted else values
    return outcomes, reasons


def score_of(name: str, subject: Subject, finished: Sequence[FinishedRun]) -> Score | str:
    asked = [each.outcomes for each in finished if name in each.run.metrics]
    if summarise := find_metric(name).summarise:
        values = [summarise(columns) for columns in asked]
    else:
        values = [float(found.mean()) for columns in asked if (found := measured(columns, name)) is not None]
    if not values:
        return finished[0].run.not_measured.get(f"scores.{name}", "Left out by --metrics.")
    valid = [each.run.validation for each in finished if each.run.validation is not None]
    return Score(
        **summary(values), validation=Summary(**summary(valid)) if valid and name == subject.headline else None
    )
