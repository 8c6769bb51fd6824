"""The interval for Eq. 1, an entry's lead over its strongest baseline, and the verdict that is read from it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tagboard.metrics.significance import ROUNDING, Difference, Interval, averaged

type Verdict = Literal["gain", "loss", "no gain", "unclear"]

WORTHWHILE = 0.01
"""A gain that is surely below one point is no gain."""


class Lead(NamedTuple):
    """Over one baseline, on one dataset."""

    difference: Difference
    validation: float | None = None
    """The baseline's mean score there."""


def verdict_of(interval: Interval) -> Verdict:
    low, high = interval
    if low > ROUNDING:
        return "gain"
    if high < -ROUNDING:
        return "loss"
    return "no gain" if high < WORTHWHILE - ROUNDING else "unclear"


def dataset_interval(leads: Sequence[Lead]) -> Interval:
    """A gain must pass every test, which needs no adjustment. One low upper bound is enough, so those are adjusted."""
    return min(map(_lower_bound, leads)), min(lead.difference.upper_bound(len(leads)) for lead in leads)


def suite_interval(datasets: Sequence[Sequence[Lead]]) -> Interval:
    """For the mean over the datasets. Each lists the same baselines in the same order."""
    # Which baseline looks strongest is itself luck, so the one that the data rule out least is tried too.
    strongest = [min(leads, key=lambda lead: lead.difference.mean) for leads in datasets]
    doubtful = [min(leads, key=_lower_bound) for leads in datasets]
    low = min(_mean(strongest).interval[0], _mean(doubtful).interval[0])
    # The best of several on test is flattered, which would pull the upper bound down.
    rivals: list[Sequence[Lead]]
    if all(lead.validation is not None for leads in datasets for lead in leads):
        rivals = [[max(leads, key=lambda lead: lead.validation or 0) for leads in datasets]]
    else:
        rivals = list(zip(*datasets, strict=True))
    return low, min(_mean(leads).upper_bound(len(datasets[0])) for leads in rivals)


def _lower_bound(lead: Lead) -> float:
    return lead.difference.interval[0]


def _mean(leads: Sequence[Lead]) -> Difference:
    return averaged([lead.difference for lead in leads])
