"""A suite's overall table: the mean over its datasets, for entries that have them all in one version."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tagboard.board.boards import Board, Row
from tagboard.board.ranks import Rank, ranks
from tagboard.metrics.significance import Difference, averaged
from tagboard.schema.versions import RUNS, Task


@dataclass(frozen=True)
class SuiteRow:
    name: str
    mean: float
    rank: Rank
    rows: Sequence[Row]
    """One per board of the suite."""


@dataclass(frozen=True)
class Suite:
    name: str
    task: Task
    boards: Sequence[Board]
    rows: Sequence[SuiteRow]

    @property
    def incomplete(self) -> list[str]:
        """The entries that are on some of its boards, but not in its table."""
        return sorted({name for board in self.boards for name in board.by_name} - {row.name for row in self.rows})


def overall(name: str, boards: Sequence[Board]) -> Suite:
    complete = [
        {row.name: score.mean for row in board.rows if (score := row.contestant.headline) and len(score.runs) >= RUNS}
        for board in boards
    ]
    means = {
        entry: fmean(scores[entry] for scores in complete)
        for entry in complete[0]
        if all(entry in scores for scores in complete)
        and len({board.by_name[entry].sheet.entry.digest for board in boards}) == 1
    }
    names = sorted(means, key=lambda entry: (-means[entry], entry))
    lines = [[board.by_name[entry] for board in boards] for entry in names]

    def difference(row: int, other: int) -> Difference | None:
        parts = [
            found
            for board, ours, theirs in zip(boards, lines[row], lines[other], strict=True)
            if (found := board.difference(ours.contestant, theirs.contestant))
        ]
        return averaged(parts) if len(parts) == len(boards) else None

    ranked = zip(names, ranks(len(names), difference), lines, strict=True)
    return Suite(
        name, boards[0].task, boards, [SuiteRow(entry, means[entry], rank, rows) for entry, rank, rows in ranked]
    )
