"""Intervals for weighted sums of entries' measures: differences, gains, and differences of gains."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagboard.board.measures import Contestant, Measured
from tagboard.metrics.equations import Axis
from tagboard.metrics.significance import (
    Difference,
    Interval,
    floored,
    macro_f1_shares,
    over_runs,
    over_runs_and_queries,
    weighted_sum_interval,
)

# Features are timed once, so the timed calls do not show their noise: entries with one encoder differ by a tenth.
_TIMING_NOISE = 1.15


class Term(NamedTuple):
    """One entry's part in a sum."""

    weight: float
    measured: Measured


type Contrast = Mapping[Contestant, Term]


def minus(first: Contrast, second: Contrast) -> Contrast:
    """A baseline that both hold cancels, and takes its noise with it."""
    terms = dict(first)
    for who, term in second.items():
        weight = (terms.pop(who).weight if who in terms else 0) - term.weight
        if weight:
            terms[who] = Term(weight, term.measured)
    return terms


def score_contrast(contrast: Contrast, runs: int | None = None) -> Difference | None:
    """Of the headline metric, on the first runs that all its entries have, or `runs` of them. None for one run."""
    anyone = next(iter(contrast))
    runs = runs or min(len(term.measured.runs) for term in contrast.values())
    if anyone.sheet.split.shared:
        first, *others = (term.weight * who.outcomes[:runs] for who, term in contrast.items())
        found = over_runs_and_queries(sum(others, first))
    else:
        found = over_runs(_by_run(contrast)[:runs])
    return floored(found, anyone.distinct_queries[runs - 1])


def score_difference(first: Contestant, second: Contestant, runs: int | None = None) -> Difference | None:
    """First minus second. None also where either lacks the headline metric."""
    ours, theirs = first.measures["ssp"], second.measures["ssp"]
    if isinstance(ours, Measured) and isinstance(theirs, Measured):
        return score_contrast({first: Term(1, ours), second: Term(-1, theirs)}, runs)
    return None


def metric_difference(first: Contestant, second: Contestant, metric: str) -> Difference | None:
    """As `score_difference`, for any metric."""
    if metric == first.metric:
        return score_difference(first, second)
    pairs = zip(_by_query(first, metric), _by_query(second, metric), strict=False)
    return paired([ours - theirs for ours, theirs in pairs], first.sheet.split.shared)


def paired(differences: Sequence[NDArray], shared: bool) -> Difference | None:
    """From each run's differences, query by query. `shared`: the runs ask the same queries."""
    if not differences:
        return None
    if shared:
        return floored(over_runs_and_queries(np.array(differences, np.float64)), len(differences[0]))
    return floored(over_runs([float(run.mean()) for run in differences]), sum(map(len, differences)))


def _by_query(contestant: Contestant, metric: str) -> list[NDArray]:
    if metric != "macro_f1":
        return contestant.result.outcomes(metric)
    taken = (each.outcomes for each in contestant.result.finished if metric in each.run.metrics)
    return [macro_f1_shares(columns["label"], columns["predicted"]) for columns in taken]


def paired_means(first: Contestant, second: Contestant) -> tuple[float, float, int] | None:
    """The two scores on the first runs that both have, and the number of those runs."""
    if first.headline is None or second.headline is None:
        return None
    runs = min(first.runs, second.runs)
    return fmean(first.headline.runs[:runs]), fmean(second.headline.runs[:runs]), runs


def interval_of(axis: Axis, contrast: Contrast) -> Interval | None:
    if axis in ("ssp", "mcr", "cmt"):
        difference = score_contrast(contrast) if axis == "ssp" else over_runs(_by_run(contrast))
        return difference.interval if difference else None
    terms = []
    for term in contrast.values():
        if term.measured.interval is None:
            return None
        low, high = term.measured.interval
        if axis == "for" and len(contrast) > 1:
            low, high = (low + 1) / _TIMING_NOISE - 1, (high + 1) * _TIMING_NOISE - 1
        terms.append((term.weight, term.measured.value, (low, high)))
    return weighted_sum_interval(terms)


def _by_run(contrast: Contrast) -> list[float]:
    weighted = ([term.weight * value for value in term.measured.runs] for term in contrast.values())
    return [sum(run) for run in zip(*weighted, strict=False)]
