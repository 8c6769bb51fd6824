"""Pareto dominance between two entries, where a difference inside its interval is a tie."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tagboard.board.contrasts import Contrast, Term, interval_of, minus
from tagboard.board.gains import Fusion, Gain
from tagboard.board.measures import HIGHER_IS_BETTER, Contestant, Measured
from tagboard.metrics.equations import AXES, Axis
from tagboard.metrics.significance import Difference, Interval, sign_of


@dataclass(frozen=True)
class Duel:
    """The axes that both entries have, by how the first fares on them."""

    better: Sequence[Axis]
    worse: Sequence[Axis]
    tied: Sequence[Axis]

    @property
    def dominates(self) -> bool:
        return bool(self.better) and not self.worse

    @property
    def is_dominated(self) -> bool:
        return bool(self.worse) and not self.better

    def __neg__(self) -> Duel:
        return Duel(self.worse, self.better, self.tied)


def profile_duel(first: Fusion, second: Fusion) -> Duel | None:
    """On the raw values of two trade-off profiles: whose fusion added more."""
    contrasts = {}
    for axis in AXES:
        ours, theirs = first.gains[axis], second.gains[axis]
        if isinstance(ours, Gain) and isinstance(theirs, Gain):
            contrasts[axis] = minus(ours.contrast, theirs.contrast)
    if "cmt" in contrasts and _source(first) != _source(second):
        del contrasts["cmt"]
    return _duel(_intervals(contrasts))


def measure_duel(first: Contestant, second: Contestant, difference: Difference | None) -> Duel | None:
    """On the seven measures themselves, which entries of any modality have. `difference` is that of their scores."""
    if difference is None:
        return None
    contrasts: dict[Axis, Contrast] = {}
    for axis in AXES[1:]:
        ours, theirs = first.measures[axis], second.measures[axis]
        if axis == "cmt" and first.arrivals:
            theirs = second.transfer_from(first.arrivals[0])
        if isinstance(ours, Measured) and isinstance(theirs, Measured):
            sign = 1 if axis in HIGHER_IS_BETTER else -1
            contrasts[axis] = {first: Term(sign, ours), second: Term(-sign, theirs)}
    return _duel({"ssp": difference.interval, **_intervals(contrasts)})


def _source(fusion: Fusion) -> tuple[str, str]:
    return fusion.fused.arrivals[0].source_key


def _intervals(contrasts: Mapping[Axis, Contrast]) -> dict[Axis, Interval | None]:
    return {axis: interval_of(axis, contrast) if contrast else (0, 0) for axis, contrast in contrasts.items()}


def _duel(intervals: Mapping[Axis, Interval | None]) -> Duel | None:
    """None without the headline score, or where an axis rests on one run: the cheaper entry would always win."""
    if "ssp" not in intervals:
        return None
    by_sign: dict[int, list[Axis]] = {1: [], -1: [], 0: []}
    for axis, interval in intervals.items():
        if interval is None:
            return None
        by_sign[sign_of(interval)].append(axis)
    return Duel(by_sign[1], by_sign[-1], by_sign[0])


def pareto_front(points: Sequence[tuple[float, float]]) -> list[int]:
    """The positions of the (cost, score) points that none beats on both, cheapest first."""
    front: list[int] = []
    for index in sorted(range(len(points)), key=lambda index: (points[index][0], -points[index][1])):
        if not front or points[index][1] > points[front[-1]][1] or points[index] == points[front[-1]]:
            front.append(index)
    return front
