"""Intervals for weighted sums of entries' measures: differences, gains, and differences of gains."""

from collections.abc import Mapping
from typing import NamedTuple

from tagboard.board.measures import Contestant, Measured
from tagboard.metrics.equations import Axis
from tagboard.metrics.significance import (
    Difference,
    Interval,
    over_runs,
    over_runs_and_queries,
    weighted_sum_interval,
)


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


def score_contrast(contrast: Contrast) -> Difference | None:
    """Of the headline metric, on the first runs that all its entries have. None for one run."""
    if not next(iter(contrast)).sheet.split.shared:
        return _run_by_run(contrast)
    runs = min(len(term.measured.runs) for term in contrast.values())
    first, *others = (term.weight * who.outcomes[:runs] for who, term in contrast.items())
    return over_runs_and_queries(sum(others, first))


def score_difference(first: Contestant, second: Contestant, runs: int | None = None) -> Difference | None:
    """First minus second, on their common first runs, or at most `runs` of them."""
    ours, theirs = first.headline, second.headline
    if ours is None or theirs is None:
        return None
    common = min(len(ours.runs), len(theirs.runs), runs or len(ours.runs))
    if first.sheet.split.shared:
        return over_runs_and_queries(first.outcomes[:common] - second.outcomes[:common])
    return over_runs([ours.runs[run] - theirs.runs[run] for run in range(common)])


def interval_of(axis: Axis, contrast: Contrast) -> Interval | None:
    if axis in ("ssp", "mcr", "cmt"):
        difference = score_contrast(contrast) if axis == "ssp" else _run_by_run(contrast)
        return difference.interval if difference else None
    terms = []
    for term in contrast.values():
        if term.measured.interval is None:
            return None
        terms.append((term.weight, term.measured.value, term.measured.interval))
    return weighted_sum_interval(terms)


def _run_by_run(contrast: Contrast) -> Difference | None:
    weighted = ([term.weight * value for value in term.measured.runs] for term in contrast.values())
    return over_runs([sum(run) for run in zip(*weighted, strict=False)])
