"""A suite's overall table: the mean over its datasets, for entries that have them all in one version."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, starmap
from statistics import fmean

from tagboard.board.boards import Board, Row
from tagboard.board.gains import Fusion
from tagboard.board.measures import Mark
from tagboard.board.ranks import Rank, ranks
from tagboard.board.verdicts import Verdict, suite_interval, verdict_of
from tagboard.metrics.significance import Difference, Interval, averaged
from tagboard.results.identity import same_version
from tagboard.schema.versions import RUNS, Task


@dataclass(frozen=True)
class SuiteFusion:
    """The mean of ΔSSP over the datasets."""

    per_dataset: Sequence[Fusion]

    @property
    def value(self) -> float | None:
        values = [each.gain.value for each in self.per_dataset if each.gain]
        return fmean(values) if len(values) == len(self.per_dataset) else None

    @cached_property
    def interval(self) -> Interval | None:
        """None unless each dataset has a verdict, against the same baselines."""
        if not self.per_dataset[1:]:
            return self.per_dataset[0].interval
        names = self.per_dataset[0].leads.keys()
        if not names or any(each.leads.keys() != names for each in self.per_dataset):
            return None
        return suite_interval([[each.leads[name] for name in names] for each in self.per_dataset])

    @property
    def verdict(self) -> Verdict | None:
        return verdict_of(self.interval) if self.interval else None


@dataclass(frozen=True)
class SuiteRow:
    name: str
    mean: float
    rank: Rank
    rows: Sequence[Row]
    """One per board of the suite."""

    @cached_property
    def fusion(self) -> SuiteFusion | None:
        found = [row.fusion for row in self.rows if row.fusion]
        return SuiteFusion(found) if len(found) == len(self.rows) else None

    @property
    def title(self) -> str:
        return self.rows[0].title

    @property
    def marks(self) -> Sequence[Mark]:
        return list(dict.fromkeys(mark for row in self.rows for mark in row.marks))


@dataclass(frozen=True)
class Suite:
    name: str
    task: Task
    setting: str
    boards: Sequence[Board]
    rows: Sequence[SuiteRow]

    @property
    def best_without_lm(self) -> SuiteRow | None:
        return next((line for line in self.rows if not line.rows[0].contestant.uses_language_model), None)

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
        and all(starmap(same_version, combinations([board.by_name[entry].sheet for board in boards], 2)))
    }
    names = sorted(means, key=lambda entry: (-means[entry], entry))
    found = ranks(
        [means[entry] for entry in names], lambda row, other: mean_difference(boards, names[row], names[other])
    )
    rows = [
        SuiteRow(entry, means[entry], rank, [board.by_name[entry] for board in boards])
        for entry, rank in zip(names, found, strict=True)
    ]
    return Suite(name, boards[0].task, boards[0].setting, boards, rows)


def mean_difference(boards: Sequence[Board], first: str, second: str) -> Difference | None:
    """The mean over the boards of one entry's score less another's."""
    parts = [board.difference(board.by_name[first].contestant, board.by_name[second].contestant) for board in boards]
    known = [each for each in parts if each]
    return averaged(known) if len(known) == len(parts) else None
