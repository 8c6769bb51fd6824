"""How the site is arranged: a problem is a task in a setting, and has a ranking for each suite and each graph."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagboard.board.boards import Board
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.ranks import Rank
from tagboard.board.suites import Suite
from tagboard.schema.versions import Task

type Ranking = Suite | Board


@dataclass(frozen=True)
class Place:
    ranking: Ranking
    rank: Rank
    among: int


@dataclass(frozen=True)
class Problem:
    task: Task
    setting: str
    suites: Sequence[Suite]
    """The one with the most graphs first."""
    boards: Sequence[Board]

    @property
    def rankings(self) -> list[Ranking]:
        return [*self.suites, *self.boards]

    def place_of(self, name: str) -> Place | None:
        """In the first ranking that has the entry: never simply its best."""
        for ranking in self.rankings:
            ranks = {row.name: row.rank for row in ranking.rows if row.rank}
            if name in ranks:
                return Place(ranking, ranks[name], len(ranks))
        return None


@dataclass(frozen=True)
class Switcher:
    """Where each button above a ranking leads. Changing one of task, setting and graph keeps the others if it can."""

    tasks: Sequence[Ranking]
    settings: Sequence[Ranking]
    graphs: Sequence[Ranking]


def problems_of(leaderboard: Leaderboard) -> list[Problem]:
    suites = sorted(leaderboard.suites, key=lambda suite: -len(suite.boards))
    return [
        Problem(
            *key,
            [suite for suite in suites if (suite.task, suite.setting) == key],
            [board for board in leaderboard.boards if (board.task, board.setting) == key],
        )
        for key in dict.fromkeys((board.task, board.setting) for board in leaderboard.boards)
    ]


def graphs_name(ranking: Ranking) -> str:
    if isinstance(ranking, Suite):
        return f"suite {ranking.name}"
    return f"{ranking.label}, sample of {ranking.sample:,}" if ranking.sample else ranking.label


def switcher(current: Ranking, among: Sequence[Ranking]) -> Switcher:
    def likeness(other: Ranking) -> tuple[bool, ...]:
        return other is current, graphs_name(other) == graphs_name(current), other.setting == current.setting

    in_task = [each for each in among if each.task == current.task]
    tasks, settings = dict.fromkeys(each.task for each in among), dict.fromkeys(each.setting for each in in_task)
    return Switcher(
        [max((each for each in among if each.task == task), key=likeness) for task in tasks],
        [max((each for each in in_task if each.setting == setting), key=likeness) for setting in settings],
        [each for each in in_task if each.setting == current.setting],
    )
