"""The geometry of the Fusion-Efficiency Radar (Eq. 7)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tagboard.board.boards import Board, Row
from tagboard.board.measures import HIGHER_IS_BETTER, Measured
from tagboard.metrics.equations import AXES, Axis, Profile, normalised

type Point = tuple[float, float]
RADIUS = 110
# The lowest value in view lies on an inner ring, so that it cannot be taken for a missing one.
_HUB = 0.16


@dataclass(frozen=True)
class Outline:
    corners: Mapping[Axis, Point]
    line: str
    """An SVG path, broken where an axis is missing."""
    area: str


@dataclass(frozen=True)
class Spoke:
    axis: Axis
    tip: Point
    label: Point
    anchor: str


class Radar:
    """For the rows of one board. An axis that none of them has is left out, as CMT is on its source."""

    def __init__(self, scaled: Mapping[Row, Profile], zero: Profile | None = None) -> None:
        self.axes = [axis for axis in AXES if any(profile[axis] is not None for profile in scaled.values())]
        self.outlines = {row: self._outline(profile) for row, profile in scaled.items()}
        self.zero = self._outline(zero) if zero else None

    @property
    def is_drawable(self) -> bool:
        return len(self.axes) >= 3

    @cached_property
    def spokes(self) -> list[Spoke]:
        spokes = []
        for axis in self.axes:
            x, y = self._point(axis, 1.17)
            anchor = "middle" if abs(x) < 1 else "start" if x > 0 else "end"
            spokes.append(Spoke(axis, self._point(axis, 1), (x, round(y + 4, 1)), anchor))
        return spokes

    @cached_property
    def rings(self) -> list[str]:
        return [self._outline(dict.fromkeys(AXES, level)).line for level in (1, 0.75, 0.5, 0.25, 0)]

    def _point(self, axis: Axis, level: float) -> Point:
        angle = 2 * math.pi * self.axes.index(axis) / len(self.axes)
        reach = RADIUS * (_HUB + (1 - _HUB) * level)
        return round(reach * math.sin(angle), 1) + 0.0, round(-reach * math.cos(angle), 1) + 0.0

    def _outline(self, profile: Profile) -> Outline:
        corners = {axis: self._point(axis, level) for axis in self.axes if (level := profile[axis]) is not None}
        at = {axis: f"{x} {y}" for axis, (x, y) in corners.items()}
        if len(at) == len(self.axes):
            closed = f"M{'L'.join(at.values())}Z"
            return Outline(corners, closed, closed)
        pairs = zip(self.axes, [*self.axes[1:], self.axes[0]], strict=True)
        sides = [f"{at[start]}L{at[end]}" for start, end in pairs if start in at and end in at]
        return Outline(corners, "".join(f"M{side}" for side in sides), "".join(f"M0 0L{side}Z" for side in sides))


def profile_radars(boards: Sequence[Board]) -> dict[Board, Radar]:
    """One scale per task, over its entries and datasets and the all-zero profile, so that pages can be compared."""
    radars: dict[Board, Radar] = {}
    for task in {board.task for board in boards}:
        own = [board for board in boards if board.task == task]
        profiles = {row: row.fusion.profile for board in own for row in board.rows if row.fusion}
        zero, *others = normalised([dict.fromkeys(AXES, 0.0), *profiles.values()])
        scaled = dict(zip(profiles, others, strict=True))
        radars |= {board: Radar({row: scaled[row] for row in board.rows if row.fusion}, zero) for board in own}
    return radars


def measure_radar(board: Board) -> Radar:
    """The measures themselves, scaled over the board and turned so that outward is better."""
    oriented: list[Profile] = [
        {
            axis: (each.value if axis in HIGHER_IS_BETTER else -each.value) if isinstance(each, Measured) else None
            for axis, each in row.contestant.measures.items()
        }
        for row in board.rows
    ]
    return Radar(dict(zip(board.rows, normalised(oriented), strict=True)))
