"""How some entries did: at the end of `run`, and in a pull request's preview."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import click

from tagboard.board import wording
from tagboard.board.boards import Board, Row
from tagboard.board.conclusions import finding_name, plain_sentences
from tagboard.board.findings import findings
from tagboard.board.layout import as_markdown, as_text, markdown_text
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import Measured
from tagboard.board.table import Table
from tagboard.board.tables import curve_table, profile_table, standings, transfer_tables
from tagboard.board.variants import variant_tables
from tagboard.results.factsheets import Result

_LEADERS = 3
# With more entries than this, only fusion entries get a table of their own; `report` has the rest.
_FEW = 3


def print_summary(results: Sequence[Result], focus: Sequence[str]) -> None:
    """`focus` names the entries that the user asked for; the others are their baselines."""
    leaderboard = Leaderboard(results)
    tables: list[Table] = []
    profiles: list[Table] = []
    for board in leaderboard.boards:
        own = list(_profiles(board, focus))
        if any(name in board.by_name for name in focus):
            everyone = all(row.name in focus for row in board.rows)
            tables += [standings(board, () if everyone else focus), *variant_tables(board), *own]
        profiles += own
    curves = [curve_table(curve, titles=False) for curve in leaderboard.curves]
    for table in (*tables, *curves, *transfer_tables(leaderboard)):
        click.echo(f"\n{as_text(table)}", nl=False)
    if profiles:
        click.echo(f"\n{wording.UNITS}")


def print_conclusions(results: Sequence[Result]) -> None:
    """For each task, setting and graph or suite: what is best, whether a language model is worth it, and the cost."""
    for finding in findings(Leaderboard(results)):
        click.echo(f"\n{as_text(Table(finding_name(finding), [], '', [], plain_sentences(finding)))}", nl=False)


def preview_markdown(results: Sequence[Result], focus: Sequence[str]) -> str:
    """Where the `focus` entries would rank. Give the published results first, so that new ones replace them."""
    parts, has_profile = [], False
    for board in Leaderboard(results).boards:
        if rows := _around(board, focus):
            table = standings(board, focus, rows)
            parts.append(as_markdown(replace(table, notes=[*_places(board, focus), *table.notes])))
            for profile in _profiles(board, focus):
                parts.append(f"<details><summary>Measures</summary>\n\n{as_markdown(profile)}\n</details>\n")
                has_profile = True
    return "\n".join([*parts, markdown_text(wording.UNITS) + "\n"] if has_profile else parts)


def _profiles(board: Board, focus: Collection[str]) -> Iterator[Table]:
    rows = [row for row in board.rows if row.name in focus]
    for row in rows:
        taken = sum(isinstance(each, Measured) for each in row.contestant.measures.values())
        if row.fusion or (taken > 1 and len(rows) <= _FEW):
            yield profile_table(board, row)


def _around(board: Board, focus: Collection[str]) -> list[Row]:
    """The entries, their neighbours and strongest baselines, and the leaders; nothing if they are absent."""
    own = [position for position, row in enumerate(board.rows) if row.name in focus]
    near = {position + step for position in own for step in (-1, 0, 1)} | set(range(_LEADERS))
    strongest = {fusion.strongest for position in own if (fusion := board.rows[position].fusion)}
    return [row for position, row in enumerate(board.rows) if own and (position in near or row.name in strongest)]


def _places(board: Board, focus: Collection[str]) -> Iterator[str]:
    for row in board.rows:
        if row.name in focus and row.rank:
            tie = f", and could rank {row.rank.range}" if row.rank.tied else ""
            yield f"{row.name} would rank {row.rank} of {board.ranked}{tie}."
