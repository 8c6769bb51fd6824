"""The geometry of a scatter plot with a logarithmic x axis, and of labels that keep clear of each other."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tagboard.board.dominance import pareto_front
from tagboard.site.scales import Scale

# Labels are set in an 11 px monospace font, so their size is known without a browser.
_CHARACTER, _LINE = 6.7, 14.0
# Kept free around a mark; more to its sides, where another's label would be read as its own.
_MARK = (8.5, 5.5)
_LONGEST_LABEL = 26
_FEWEST_LABELS, _WIDTH_PER_LABEL = 4, 120
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 12, 12, 46
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (0.7, -0.7), (-0.7, -0.7), (0.7, 0.7), (-0.7, 0.7)])
_GAPS = (9, 20, 34)
_STEPS = np.concatenate([_DIRECTIONS * gap for gap in _GAPS])
_IS_FAR = np.arange(len(_STEPS)) >= len(_DIRECTIONS)
# The front's line leaves a mark downwards and to the right, and the space above and to its left is empty.
_OFF_THE_FRONT = 2 * _IS_FAR + 3 * (_STEPS.max(axis=1) > 0) + (_STEPS == 0).any(axis=1)
_ALONG = np.linspace(0.35, 1, 6)[:, None, None]


@dataclass(frozen=True)
class Datum:
    name: str
    x: float
    y: float
    kind: str
    address: str
    tip: str


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float
    leader: tuple[float, float] | None
    """Where a line from the mark ends, for a label that is not beside it."""


@dataclass(frozen=True)
class Mark:
    datum: Datum
    x: float
    y: float
    on_front: bool
    label: Label | None


@dataclass(frozen=True)
class Scatter:
    width: int
    height: int
    frame: tuple[int, int, int, int]
    """Left, top, right, bottom."""
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]
    marks: Sequence[Mark]
    front: str
    """An SVG path."""


def scatter(
    data: Sequence[Datum],
    size: tuple[int, int],
    x_text: Callable[[float], str],
    front: bool,
    y_covers: Sequence[float] = (),
) -> Scatter:
    """With `front`, lower x and higher y are better. Every x is positive."""
    width, height = size
    left, top, right, bottom = frame = (_LEFT, _TOP, width - _RIGHT, height - _BOTTOM)
    data = sorted(data, key=lambda datum: datum.x)  # the order in which the arrow keys visit them
    x_scale = Scale.around((math.log10(datum.x) for datum in data), least=1.1)
    y_scale = Scale.around([*y_covers, *(datum.y for datum in data)], least=2)

    def across(value: float) -> float:
        return round(left + x_scale.share(math.log10(value)) / 100 * (right - left), 1)

    def down(value: float) -> float:
        return round(bottom - y_scale.share(value) / 100 * (bottom - top), 1)

    places = [(across(datum.x), down(datum.y)) for datum in data]
    best = pareto_front([(datum.x, datum.y) for datum in data]) if front else []
    labels = _labels(places, [datum.name for datum in data], best, frame)
    steps = "".join(f"H{places[index][0]}V{places[index][1]}" for index in best[1:])
    return Scatter(
        width,
        height,
        frame,
        [(across(value), x_text(value)) for value in x_scale.log_ticks(most=(right - left) // 62)],
        [(down(value), f"{value:g}") for value in y_scale.ticks],
        [Mark(datum, *places[index], index in best, labels.get(index)) for index, datum in enumerate(data)],
        f"M{places[best[0]][0]} {places[best[0]][1]}{steps}H{right}" if best else "",
    )


def _labels(
    places: Sequence[tuple[float, float]], names: Sequence[str], best: Sequence[int], frame: tuple[int, int, int, int]
) -> dict[int, Label]:
    """The front and then the highest of the rest each take the nearest free spot, until the plot has enough to read."""
    centres = np.array(places)
    taken = np.hstack([centres - _MARK, centres + _MARK])
    labels = {}
    most = max(len(best), _FEWEST_LABELS + (frame[2] - frame[0]) // _WIDTH_PER_LABEL)
    for index in sorted(range(len(names)), key=lambda index: (index not in best, places[index][1]))[:most]:
        name = names[index]
        text = name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
        half = np.array([len(text) * _CHARACTER, _LINE]) / 2
        ends = centres[index] + _STEPS
        middles = ends + np.sign(_STEPS) * half
        boxes = np.hstack([middles - half, middles + half])
        leaders = np.tile(centres[index] + _ALONG * _STEPS, 2)
        crosses = _overlaps(leaders.reshape(-1, 4), np.delete(taken, index, axis=0)).reshape(len(_ALONG), -1)
        is_inside = (boxes[:, :2] >= frame[:2]).all(axis=1) & (boxes[:, 2:] <= frame[2:]).all(axis=1)
        free = np.flatnonzero(is_inside & ~_overlaps(boxes, taken) & ~(_IS_FAR & crosses.any(axis=0)))
        if len(free):
            spot = free[np.argmin(_OFF_THE_FRONT[free])] if index in best else free[0]
            taken = np.vstack([taken, boxes[spot], *([leaders[:, spot]] if _IS_FAR[spot] else [])])
            x, y, end_x, end_y = np.round([*middles[spot], *ends[spot]], 1).tolist()
            labels[index] = Label(text, x, round(y + 3.8, 1), (end_x, end_y) if _IS_FAR[spot] else None)
    return labels


def _overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether each box (left, top, right, bottom) meets any of the others."""
    left, top, right, bottom = boxes.T[:, :, None]
    return ((left < others[:, 2]) & (right > others[:, 0]) & (top < others[:, 3]) & (bottom > others[:, 1])).any(axis=1)
