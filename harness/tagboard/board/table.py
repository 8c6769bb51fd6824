"""A table of plain text, which any format can lay out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from tagboard.board import wording
from tagboard.board.measures import Mark

type Emphasis = Literal["best", "tied"]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    alignment: str
    """A letter per column: l for words, r for numbers."""
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    stressed: Collection[int] = ()
    """The positions of the rows that the reader asked for."""
    emphasis: Mapping[tuple[int, int], Emphasis] = field(default_factory=dict)
    """By row and column."""
    groups: Mapping[int, str] = field(default_factory=dict)
    """By column, a heading that it shares with its neighbours."""


def marked(table: Table, marks: Sequence[Sequence[Mark]]) -> Table:
    """With each row's marks, and what they mean. One that every row has is said once, below the table."""
    used = [mark for mark in wording.MARKS if any(mark in own for own in marks)]
    common = [mark for mark in used if all(mark in own for own in marks)]
    key = [f"{'Every row' if mark in common else mark.capitalize()}: {wording.MARKS[mark]}." for mark in used]
    table = replace(table, notes=[*table.notes, *key])
    if used == common:
        return table
    cells = (", ".join(mark for mark in used if mark in own and mark not in common) for own in marks)
    rows = [[*row, cell] for row, cell in zip(table.rows, cells, strict=True)]
    return replace(table, columns=[*table.columns, "Note"], alignment=f"{table.alignment}l", rows=rows)
