"""SSP: the metrics on the clean test queries, and the headline metric on validation."""

from collections.abc import Sequence

import numpy as np

from tagboard.measures.measure import FinishedRun, Fit, Measure, Partly, Subject, Wanted, measured, summary
from tagboard.measures.metrics import find_metric, in_order, usual_metrics
from tagboard.schema.factsheet import Score, Summary
from tagboard.settings.problem import Problem


class Scores(Measure):
    key = "scores"

    def prepare(self, wanted: Wanted) -> bool:
        """Whether to ask the validation queries."""
        return wanted.benchmark.outline.headline in wanted.scope.metrics

    def ask(self, fit: Fit, validates: bool) -> None:
        truth = fit.problem.test.truth
        for name in fit.scope.metrics:
            columns = find_metric(name).outcomes(truth, fit.answers)
            if isinstance(columns, str):
                fit.not_measured[f"scores.{name}"] = columns
                continue
            for key, values in columns.items():
                unlisted = len(truth) - len(values)
                fit.outcomes[key] = np.pad(values, (0, unlisted), constant_values=np.nan) if unlisted else values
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
