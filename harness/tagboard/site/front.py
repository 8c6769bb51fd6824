"""The front page's answers: a line for each problem, and under it one for each graph."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tagboard.board import wording
from tagboard.board.findings import Finding, findings
from tagboard.board.gains import Fusion
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import Mark
from tagboard.board.notes import fusion_caveats
from tagboard.board.suites import SuiteFusion
from tagboard.site.navigation import Problem
from tagboard.site.scales import Scale, gain_scale

# With more lines than this, the graphs' are folded away.
_FEW = 10


@dataclass(frozen=True)
class Answer:
    problem: Problem
    main: Finding
    graphs: Sequence[Finding]


@dataclass(frozen=True)
class Front:
    answers: Sequence[Answer]

    @property
    def lines(self) -> list[Finding]:
        return [line for answer in self.answers for line in (answer.main, *answer.graphs)]

    @property
    def is_short(self) -> bool:
        return len(self.lines) <= _FEW

    @property
    def marks(self) -> list[Mark]:
        shown = (who for line in self.lines for who in (line.best, line.best_without_lm) if who)
        return sorted({mark for who in shown for row in who.rows for mark in row.marks})

    @property
    def caveats(self) -> list[str]:
        """Each once, after the problems that it is said of."""
        problems = defaultdict(list)
        for answer in self.answers:
            plotted = (line.best_fusion.rows[0].fusion for line in (answer.main, *answer.graphs) if line.best_fusion)
            for caveat in fusion_caveats(list({each.fused.name: each for each in plotted if each}.values())):
                problems[caveat].append(wording.problem_name(answer.main.task, answer.main.setting))
        return [f"{wording.listed(names)}: {caveat}" for caveat, names in problems.items()]

    @property
    def scale(self) -> Scale:
        """For the lines that show at first: one folded graph's outlier would squeeze them all."""
        return gain_scale(map(best_gain, self.lines if self.is_short else (each.main for each in self.answers)))


def front_of(leaderboard: Leaderboard, problems: Sequence[Problem]) -> Front:
    mains = {(finding.task, finding.setting): finding for finding in reversed(findings(leaderboard))}
    answers = []
    for problem in problems:
        if main := mains.get((problem.task, problem.setting)):
            graphs = (Finding([board]) for board in problem.boards if main.suite or board not in main.boards)
            answers.append(Answer(problem, main, [each for each in graphs if each.contenders]))
    return Front(answers)


def best_gain(finding: Finding) -> Fusion | SuiteFusion | None:
    """Of the highest-scoring fusion entry."""
    if best := finding.best_fusion:
        return best.fusion if finding.suite else best.rows[0].fusion
    return None
