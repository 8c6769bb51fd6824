"""For each task and setting: what is best, what a language model adds, what edges add, and at what cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from tagboard.board.boards import Board, Row
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import Contestant
from tagboard.board.suites import Suite, SuiteFusion
from tagboard.board.verdicts import Lead, Verdict, dataset_interval, suite_interval, verdict_of
from tagboard.metrics.significance import Interval
from tagboard.schema.versions import Task


@dataclass(frozen=True)
class Contender:
    """An entry on each of a finding's boards. Its figures are means over them."""

    rows: Sequence[Row]

    @property
    def name(self) -> str:
        return self.rows[0].name

    @cached_property
    def score(self) -> float:
        return fmean(row.contestant.headline.mean for row in self.rows if row.contestant.headline)

    @property
    def seconds(self) -> float | None:
        """From raw text to a fitted model."""
        return self.mean(lambda each: each.seconds_from_text)

    @property
    def cached_seconds(self) -> float:
        return fmean(row.sheet.cost.fit_seconds for row in self.rows)

    @property
    def fusion(self) -> SuiteFusion | None:
        found = [row.fusion for row in self.rows if row.fusion]
        return SuiteFusion(found) if len(found) == len(self.rows) else None

    def mean(self, figure: Callable[[Contestant], float | None]) -> float | None:
        known = [value for row in self.rows if (value := figure(row.contestant)) is not None]
        return fmean(known) if len(known) == len(self.rows) else None


@dataclass(frozen=True)
class Advantage:
    """Eq. 1 for one entry that has something, against all the entries that do without."""

    champion: Contender
    by_validation: bool
    """Whether validation picked the champion. One that is picked on test is flattered."""
    rival: Contender
    """The best of those that do without."""
    value: float
    """The mean lead over the best on each dataset, on the runs that are paired."""
    interval: Interval | None
    per_dataset: Sequence[Verdict | None]

    @property
    def verdict(self) -> Verdict | None:
        return verdict_of(self.interval) if self.interval else None


@dataclass(frozen=True)
class Finding:
    boards: Sequence[Board]
    suite: Suite | None = None
    """Without one, there is a single board."""

    @property
    def task(self) -> Task:
        return self.boards[0].task

    @property
    def setting(self) -> str:
        return self.boards[0].setting

    @cached_property
    def contenders(self) -> list[Contender]:
        """Best first. Self-run results are unaudited, so nothing is concluded from them."""
        lines = [line.rows for line in self.suite.rows] if self.suite else [[row] for row in self.boards[0].rows]
        return [Contender(rows) for rows in lines if all(row.rank and "self-run" not in row.marks for row in rows)]

    @property
    def best(self) -> Contender:
        return self.contenders[0]

    @property
    def best_without_lm(self) -> Contender | None:
        return next((each for each in self.contenders if not each.rows[0].contestant.uses_language_model), None)

    @property
    def best_fusion(self) -> Contender | None:
        return next((each for each in self.contenders if each.fusion), None)

    @cached_property
    def language_model(self) -> Advantage | None:
        """None unless there are entries both with and without one."""
        return self._advantage(lambda each: each.uses_language_model)

    @cached_property
    def edges(self) -> Advantage | None:
        return self._advantage(lambda each: each.sheet.entry.modality != "text")

    def _advantage(self, has_it: Callable[[Contestant], bool]) -> Advantage | None:
        having = [each for each in self.contenders if has_it(each.rows[0].contestant)]
        rivals = [each for each in self.contenders if not has_it(each.rows[0].contestant)]
        if not (having and rivals):
            return None
        runs = min(row.contestant.runs for each in self.contenders for row in each.rows)
        valid = [(score, each) for each in having if (score := each.mean(lambda who: who.validation(runs))) is not None]
        champion = max(valid, key=lambda pair: pair[0])[1] if valid else having[0]
        datasets = [
            [_lead(board, champion.rows[place].contestant, each.rows[place].contestant) for each in rivals]
            for place, board in enumerate(self.boards)
        ]
        leads = [[lead for lead in own if lead] for own in datasets]
        chosen = bool(valid) or not having[1:]
        if leads != datasets:
            return Advantage(champion, chosen, rivals[0], champion.score - rivals[0].score, None, [None] * len(leads))
        value = fmean(min(lead.difference.mean for lead in own) for own in leads)
        interval = suite_interval(leads) if self.suite else dataset_interval(leads[0])
        return Advantage(
            champion, chosen, rivals[0], value, interval, [verdict_of(dataset_interval(own)) for own in leads]
        )


def findings(leaderboard: Leaderboard) -> list[Finding]:
    """For each task and setting: first its widest suite, if it has one, and then each board outside that."""
    found = []
    for problem in dict.fromkeys((board.task, board.setting) for board in leaderboard.boards):
        suites = [suite for suite in leaderboard.suites if (suite.task, suite.setting) == problem and suite.rows[1:]]
        widest = max(suites, key=lambda suite: len(suite.boards), default=None)
        covered = widest.boards if widest else ()
        found += [Finding(widest.boards, widest)] if widest else []
        others = (board for board in leaderboard.boards if (board.task, board.setting) == problem)
        found += [Finding([board]) for board in others if board not in covered]
    return [finding for finding in found if finding.contenders]


def _lead(board: Board, champion: Contestant, rival: Contestant) -> Lead | None:
    difference = board.difference(champion, rival)
    return Lead(difference, rival.validation(champion.runs)) if difference else None
