"""Score against the number of labels: which lines a plot holds, and where their points lie."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from tagboard.board import wording
from tagboard.board.boards import Board, Row
from tagboard.board.curves import Curve
from tagboard.site.scales import Scale

_MOST_LINES = 4
# By the style that charts.css gives them.
KINDS: dict[str, tuple[str, Callable[[Row], bool]]] = {
    "series-0": ("Best fusion entry", lambda row: row.sheet.entry.modality == "fusion"),
    "series-2": (
        "Best language model alone",
        lambda row: row.contestant.uses_language_model and row.sheet.entry.modality != "fusion",
    ),
    "series-1": ("Best without a language model", lambda row: not row.contestant.uses_language_model),
}


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    tip: str


@dataclass(frozen=True)
class Line:
    name: str
    style: str
    rows: Sequence[Row | None]
    """One for each board of the plot."""
    points: Sequence[Point]


@dataclass(frozen=True)
class CurvePlot:
    """Places are in percent of the plot, from its top left."""

    boards: Sequence[Board]
    lines: Sequence[Line]
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]

    @property
    def description(self) -> str:
        return "; ".join(f"{line.name}: {', '.join(point.tip for point in line.points)}" for line in self.lines)

    @property
    def unfilled(self) -> bool:
        return any(board.split.unfilled_classes for board in self.boards)


def by_kind(curve: Curve) -> CurvePlot:
    """The best entry of each kind, which may be another at each number of labels."""
    return _plot(
        curve,
        {
            style: (name, [next(filter(belongs, _audited(board)), None) for board in curve.boards])
            for style, (name, belongs) in KINDS.items()
        },
    )


def by_entry(curve: Curve, names: Iterable[str]) -> CurvePlot:
    """The first few of these entries."""
    scored = [{row.name: row for row in _scored(board)} for board in curve.boards]
    lines = [(name, [rows.get(name) for rows in scored]) for name in list(dict.fromkeys(names))[:_MOST_LINES]]
    return _plot(curve, {f"series-{position}": line for position, line in enumerate(lines)})


def _scored(board: Board) -> list[Row]:
    return [row for row in board.rows if row.rank]


def _audited(board: Board) -> list[Row]:
    return [row for row in _scored(board) if not row.contestant.self_run]


def _plot(curve: Curve, lines: Mapping[str, tuple[str, Sequence[Row | None]]]) -> CurvePlot:
    means = {
        row: score.mean for _, rows in lines.values() for row in rows if row and (score := row.contestant.headline)
    }
    across = Scale.around(map(math.log1p, curve.shots), least=1)
    up = Scale.around(means.values(), least=0.04)
    places = [across.share(math.log1p(shots)) for shots in curve.shots]

    def point(x: float, row: Row) -> Point:
        tip = f"{row.name} {wording.number(means[row])} in {row.sheet.setting}"
        return Point(x, round(100 - up.share(means[row]), 1), tip)

    return CurvePlot(
        curve.boards,
        [
            Line(name, style, rows, [point(x, row) for x, row in zip(places, rows, strict=True) if row])
            for style, (name, rows) in lines.items()
            if any(rows)
        ],
        [
            (x, f"{shots}{'*' if board.split.unfilled_classes else ''}")
            for x, shots, board in zip(places, curve.shots, curve.boards, strict=True)
        ],
        [(round(100 - up.share(tick), 1), f"{100 * tick:g}") for tick in up.ticks],
    )
