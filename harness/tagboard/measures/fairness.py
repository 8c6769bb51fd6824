"""CMF: the gap in score between groups of test queries. It asks nothing further."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tagboard.data.draws import Stream
from tagboard.measures.measure import Columns, FinishedRun, Measure, Subject
from tagboard.measures.scores import score_of
from tagboard.metrics.fairness import HIGH, LOW, gap_with_margin, group_means, low_and_high
from tagboard.schema.factsheet import Attribute, Fairness, Group

MIN_GROUP = 30
_MOST_SHUFFLES, _FEWEST_SHUFFLES, _SHUFFLED_VALUES = 100, 10, 2_000_000


class CrossModalFairness(Measure):
    key, level = "fairness", 3

    def figures(self, subject: Subject, finished: Sequence[FinishedRun]) -> Fairness | str:
        metric = subject.headline
        if isinstance(headline := score_of(metric, subject, finished), str):
            return headline
        return group_gaps(
            [each.outcomes for each in finished if metric in each.run.metrics], metric, subject.split.shared
        )


def group_gaps(runs: Sequence[Columns], metric: str, one_split: bool) -> Fairness | str:
    """The gaps, or the reason why there are none."""
    if one_split:  # the runs answer the same queries, so each query counts once
        columns = runs[0] | {metric: np.mean([run[metric] for run in runs], axis=0)}
    else:
        columns = {name: np.concatenate([run[name] for run in runs]) for name in runs[0] if name in runs[-1]}
    scored = ~np.isnan(columns[metric])
    outcomes = columns[metric][scored]
    attributes, left_out, shuffled = {}, {}, []
    for attribute in ["group"] if "group" in columns else [name for name in ("degree", "words") if name in columns]:
        names, groups = _grouped(attribute, columns[attribute][scored])
        sizes = np.bincount(groups[groups >= 0], minlength=len(names))
        if len(names) < 2:
            left_out[attribute] = "the test queries fall in fewer than two groups"
        elif sizes.min() < MIN_GROUP:
            left_out[attribute] = f"'{names[sizes.argmin()]}' has {sizes.min()} queries, and {MIN_GROUP} are needed"
        else:
            means = group_means(outcomes, groups)
            first, second = (means.argmax(), means.argmin()) if attribute == "group" else (HIGH, LOW)
            gap, margin = gap_with_margin(outcomes[groups == first], outcomes[groups == second])
            members = {
                name: Group(size=size, score=mean)
                for name, size, mean in zip(names, sizes.tolist(), means, strict=True)
            }
            attributes[attribute] = Attribute(groups=members, gap=gap, interval=(gap - margin, gap + margin))
            shuffled.append(np.ptp(group_means(outcomes[_shuffles(len(outcomes))], groups), axis=1).mean())
    if not attributes:
        return f"No attribute has large enough groups ({'; '.join(f'{k}: {v}' for k, v in left_out.items())})."
    gap = float(np.mean([abs(attribute.gap) for attribute in attributes.values()]))
    return Fairness(
        metric=metric,
        attributes=attributes,
        left_out=left_out,
        gap=gap,
        shuffled_gap=float(np.mean(shuffled)),
    )


def _grouped(attribute: str, values: NDArray) -> tuple[list[str], NDArray]:
    if attribute != "group":
        return ["low", "high"], low_and_high(values)
    names = np.unique(values[values != ""])
    return names.tolist(), np.where(values == "", -1, names.searchsorted(values))


@lru_cache(8)
def _shuffles(size: int) -> NDArray:
    count = np.clip(_SHUFFLED_VALUES // size, _FEWEST_SHUFFLES, _MOST_SHUFFLES)
    return Stream("shuffled outcomes").order(np.arange(count)[:, None], np.arange(size))
