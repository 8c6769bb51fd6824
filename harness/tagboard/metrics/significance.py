"""Paired intervals at 95%, and what they allow one to say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from tagboard.metrics.intervals import half_width

ALPHA = 0.05
type Interval = tuple[float, float]

# Scores are fractions; a difference below this is rounding, however steady it is from run to run.
ROUNDING = 1e-12
# As if one query in a hundred were answered differently.
_LEAST_VARIANCE_PER_QUERY = 0.01


@dataclass(frozen=True)
class Difference:
    """An estimate that follows Student's t."""

    mean: float
    variance: float
    """Of the estimate, not of the runs."""
    freedom: float

    @property
    def interval(self) -> Interval:
        return self.mean - self._reach(ALPHA / 2), self.mean + self._reach(ALPHA / 2)

    def upper_bound(self, among: int) -> float:
        """At 2.5% / `among`, for when the least of so many bounds is taken."""
        return self.mean + self._reach(ALPHA / 2 / among)

    def _reach(self, tail: float) -> float:
        return _critical_t(self.freedom, tail) * math.sqrt(self.variance)

    @cached_property
    def p_value(self) -> float:
        """Two-sided."""
        if abs(self.mean) < ROUNDING:
            return 1.0
        if self.variance == 0:
            return 0.0
        return 2 * float(special.stdtr(self.freedom, -abs(self.mean) / math.sqrt(self.variance)))

    def __neg__(self) -> Difference:
        return Difference(-self.mean, self.variance, self.freedom)


@lru_cache(maxsize=64)
def _critical_t(freedom: float, tail: float) -> float:
    return half_width(1, freedom, tail)


def over_runs(differences: Sequence[float]) -> Difference | None:
    """For runs on different splits, from one difference per run. None for a single run."""
    runs = len(differences)
    if runs < 2:
        return None
    mean = sum(differences) / runs
    return Difference(mean, sum((each - mean) ** 2 for each in differences) / (runs - 1) / runs, runs - 1)


def over_runs_and_queries(differences: NDArray) -> Difference | None:
    """For runs on one split, from the differences [runs, queries]. None for a single run or query.

    Both the seeds and the test queries are a sample. The spread of the query means already holds the
    residual noise, so only the part of the run means' spread that exceeds it is added.
    """
    runs, queries = differences.shape
    if runs < 2 or queries < 2:
        return None
    by_run = differences.sum(axis=1) / queries
    mean = float(by_run.sum()) / runs
    by_run -= mean
    by_query = differences.sum(axis=0) / runs
    residual = (differences - by_query - by_run[:, None]).ravel()
    by_query -= mean
    of_queries = float(by_query @ by_query) / (queries - 1) / queries
    of_runs = float(by_run @ by_run) / (runs - 1) / runs
    of_noise = float(residual @ residual) / ((runs - 1) * (queries - 1)) / (runs * queries)
    variance = of_queries + max(of_runs - of_noise, 0)
    spread = of_queries**2 / (queries - 1) + of_runs**2 / (runs - 1)
    return Difference(mean, variance, max(runs - 1, variance**2 / spread if spread else 0))


def floored(difference: Difference | None, queries: int) -> Difference | None:
    """Two entries that agree on all of some distinct `queries` may still disagree on one that was not asked."""
    if difference is None:
        return None
    variance = max(difference.variance, _LEAST_VARIANCE_PER_QUERY / queries)
    return Difference(difference.mean, variance, difference.freedom)


def macro_f1_shares(labels: NDArray, predicted: NDArray) -> NDArray:
    """A value per query whose mean is macro F1 and whose spread gives its error, by the delta method."""
    classes = max(labels.max(), predicted.max()) + 1
    right = labels == predicted
    occurrences = np.bincount(labels, minlength=classes) + np.bincount(predicted, minlength=classes)
    f1 = 2 * np.bincount(labels[right], minlength=classes) / np.maximum(occurrences, 1)
    pull = sum((right - f1[each]) / occurrences[each] for each in (labels, predicted))
    return (f1.sum() + len(labels) * pull) / np.count_nonzero(occurrences)


def averaged(differences: Sequence[Difference]) -> Difference:
    """The mean of independent differences, with Satterthwaite's degrees of freedom."""
    count = len(differences)
    total = sum(each.variance for each in differences)
    spread = sum(each.variance**2 / each.freedom for each in differences)
    freedom = total**2 / spread if spread else min(each.freedom for each in differences)
    return Difference(sum(each.mean for each in differences) / count, total / count**2, freedom)


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which of a family of tests are significant, at a 5% chance of any false alarm among them."""
    significant = [False] * len(p_values)
    for passed, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] >= ALPHA / (len(p_values) - passed):
            break
        significant[index] = True
    return significant


def clear_signs(differences: Sequence[Difference]) -> list[int]:
    """1 or -1 for each of a family of differences that is clearly on that side of zero, Holm-adjusted; else 0."""
    significant = holm([each.p_value for each in differences])
    return [clear * (1 if each.mean > 0 else -1) for each, clear in zip(differences, significant, strict=True)]


def sign_of(interval: Interval) -> int:
    """1 or -1 if the interval lies wholly on that side of zero, else 0."""
    return int(interval[0] > ROUNDING) - int(interval[1] < -ROUNDING)


@lru_cache(maxsize=4096)
def variance_interval(variance: float, runs: int) -> Interval:
    """The chi-squared interval of a sample variance."""
    low, high = (runs - 1) * variance / special.chdtri(runs - 1, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def weighted_sum_interval(terms: Sequence[tuple[float, float, Interval]]) -> Interval:
    """For independent estimates, each given as (weight, value, its own interval).

    The distances to the limits add in quadrature, each side on its own, so lopsided intervals stay so.
    """
    total = below = above = 0.0
    for weight, value, (low, high) in terms:
        down, up = (value - low, high - value) if weight > 0 else (high - value, value - low)
        total += weight * value
        below += (weight * down) ** 2
        above += (weight * up) ** 2
    return total - math.sqrt(below), total + math.sqrt(above)
