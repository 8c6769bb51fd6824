"""Where an entry wins and loses: whom its factsheet sets it against, and which groups of queries it shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from tagboard.board.boards import Board, Row
from tagboard.board.breakdown import Slice, breakdown
from tagboard.site.scales import Scale

_AT_EACH_END = 6


@dataclass(frozen=True)
class Wins:
    rival: Row
    role: str
    slices: Mapping[str, Sequence[Slice]]
    """By attribute."""
    left_out: int
    scale: Scale


def wins_of(board: Board, row: Row) -> Wins | None:
    others = [other for other in board.rows if other.rank and other is not row]
    if not (row.rank and others):
        return None
    if row.fusion and row.fusion.strongest:
        rival, role = board.by_name[row.fusion.strongest], "its strongest baseline"
    else:
        rival, role = others[0], "the best other entry"
    found = breakdown(row.contestant, rival.contestant, row.sheet.dataset.class_names)
    slices = {attribute: _extremes(list(own)) for attribute, own in groupby(found, lambda each: each.attribute)}
    shown = [each for own in slices.values() for each in own]
    limits = (limit for each in shown for limit in (each.difference.interval if each.difference else [_lead(each)]))
    scale = Scale.around([0, *limits], least=0.03)
    return Wins(rival, role, slices, len(found) - len(shown), scale) if shown else None


def _lead(piece: Slice) -> float:
    return piece.first - piece.second


def _extremes(slices: list[Slice]) -> list[Slice]:
    if len(slices) <= 2 * _AT_EACH_END:
        return slices
    ordered = sorted(slices, key=_lead, reverse=True)
    return ordered[:_AT_EACH_END] + ordered[-_AT_EACH_END:]
