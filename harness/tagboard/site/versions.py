"""Which version of an entry its page describes, and which of its results are of another."""

from collections.abc import Sequence

from tagboard.board.boards import Row
from tagboard.board.leaderboard import Leaderboard
from tagboard.results.identity import same_version


def newest(rows: Sequence[Row]) -> Row:
    return max(rows, key=lambda row: ("entry changed" not in row.marks, row.sheet.provenance.date))


def of_another_version(leaderboard: Leaderboard) -> set[Row]:
    """Those that bear no mark, as when the entry's folder is not on this machine."""
    found = set()
    for results in leaderboard.entries.values():
        for task in {board.task for board, _ in results}:
            rows = [row for board, row in results if board.task == task and "entry changed" not in row.marks]
            current = newest(rows) if rows else None
            found |= {
                row for row in rows if current and row is not current and not same_version(row.sheet, current.sheet)
            }
    return found
