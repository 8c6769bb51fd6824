"""Axes: what they span, and where their ticks fall."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

from tagboard.board.verdicts import WORTHWHILE
from tagboard.metrics.significance import Interval


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float], least: float) -> Self:
        """With a margin, and at least `least` wide."""
        known = sorted(values) or [0.0]
        span = known[-1] - known[0]
        margin = max(span * 0.08, (least - span) / 2)
        return cls(known[0] - margin, known[-1] + margin)

    def share(self, value: float) -> float:
        """How far along the value lies, in percent."""
        if math.isclose(self.low, self.high):
            return 50.0
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 1)

    @cached_property
    def ticks(self) -> list[float]:
        """At most seven round values."""
        span = self.high - self.low
        unit = 10 ** math.floor(math.log10(span / 6))
        step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 6)
        return [count * step for count in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]

    def log_ticks(self, most: int) -> list[float]:
        """For a scale of base-10 logarithms: round values themselves."""
        span = self.high - self.low
        factors = (1, 2, 5) if span * 3.4 <= most else (1, 3) if span < 2 else (1,)
        powers = range(math.floor(self.low), math.ceil(self.high) + 1)
        ticks = [factor * 10.0**power for power in powers for factor in factors]
        ticks = [tick for tick in ticks if self.low <= math.log10(tick) <= self.high]
        return ticks[:: math.ceil(len(ticks) / most) or 1]


class Estimate(Protocol):
    @property
    def value(self) -> float | None: ...

    @property
    def interval(self) -> Interval | None: ...


def gain_scale(gains: Iterable[Estimate | None]) -> Scale:
    """For differences of scores. It holds zero, and the least gain that counts."""
    limits = (limit for gain in gains if gain for limit in (gain.value, *(gain.interval or ())) if limit is not None)
    return Scale.around([0, WORTHWHILE, *limits], least=3 * WORTHWHILE)
