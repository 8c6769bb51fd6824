"""A board: the results that may share a table, ranked, with their gains."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tagboard.board.contrasts import score_difference
from tagboard.board.dominance import Duel, profile_duel
from tagboard.board.gains import Fusion, fusion_of
from tagboard.board.measures import Contestant, Measured
from tagboard.board.ranks import Rank, ranks
from tagboard.errors import TagboardError
from tagboard.metrics.equations import AXES, Axis
from tagboard.metrics.significance import Difference
from tagboard.schema.factsheet import Factsheet
from tagboard.schema.versions import HEADLINE, METRICS, Task


class BoardKey(NamedTuple):
    """Results share a table only if all of this is the same."""

    task: Task
    dataset: str
    protocol_version: int
    dataset_digest: str
    split_digest: str

    @classmethod
    def of(cls, sheet: Factsheet) -> BoardKey:
        dataset = sheet.dataset
        return cls(sheet.task, dataset.name, sheet.protocol_version, dataset.digest, sheet.split.digest)


@dataclass(frozen=True, eq=False)
class Row:
    contestant: Contestant
    rank: Rank | None
    """None without the headline metric."""
    fusion: Fusion | None

    @property
    def name(self) -> str:
        return self.contestant.name

    @property
    def sheet(self) -> Factsheet:
        return self.contestant.sheet


class Board:
    def __init__(self, key: BoardKey, contestants: Iterable[Contestant], variant: str = "") -> None:
        self.key = key
        self.task = key.task
        self.variant = variant
        """Tells apart boards whose datasets have one name but differ; otherwise empty."""
        self.headline = HEADLINE[key.task]
        self.contestants = sorted(contestants, key=_best_first)
        self.dataset = self.contestants[0].sheet.dataset
        self.split = self.contestants[0].sheet.split
        _check_same_queries(self.contestants)
        self._differences: dict[tuple[Contestant, Contestant], Difference | None] = {}
        self._duels: dict[tuple[Row, Row], Duel | None] = {}

    @property
    def label(self) -> str:
        return f"{self.dataset.name} ({self.variant})" if self.variant else self.dataset.name

    @cached_property
    def rows(self) -> Sequence[Row]:
        scored = [each for each in self.contestants if each.headline]
        found = ranks(len(scored), lambda row, other: self.difference(scored[row], scored[other]))
        rank_of = dict(zip(scored, found, strict=True))
        field = {each.name: each for each in self.contestants}
        return [Row(each, rank_of.get(each), fusion_of(each, field)) for each in self.contestants]

    @cached_property
    def ranked(self) -> int:
        return sum(row.rank is not None for row in self.rows)

    @cached_property
    def has_fusion(self) -> bool:
        return any(row.fusion for row in self.rows)

    @cached_property
    def source(self) -> str | None:
        """The dataset that most of the board's transfers come from."""
        sources = Counter(each.arrivals[0].source for each in self.contestants if each.arrivals)
        return max(sorted(sources), key=sources.__getitem__, default=None)

    @cached_property
    def ranges(self) -> dict[Axis, tuple[float, float]]:
        """The lowest and highest value of each measure that any entry has."""
        values = {
            axis: [found.value for each in self.contestants if isinstance(found := each.measures[axis], Measured)]
            for axis in AXES
        }
        return {axis: (min(known), max(known)) for axis, known in values.items() if known}

    @cached_property
    def by_name(self) -> dict[str, Row]:
        return {row.name: row for row in self.rows}

    @cached_property
    def metrics(self) -> list[str]:
        """The headline, and the others that any entry has."""
        return [
            metric
            for metric in METRICS[self.task]
            if metric == self.headline or any(each.sheet.scores.get(metric) for each in self.contestants)
        ]

    def difference(self, first: Contestant, second: Contestant) -> Difference | None:
        """Of the headline metric, paired. None where either has one run, or lacks the metric."""
        if (second, first) in self._differences:
            reverse = self._differences[second, first]
            return -reverse if reverse else None
        if (first, second) not in self._differences:
            self._differences[first, second] = score_difference(first, second)
        return self._differences[first, second]

    def profile_duel(self, first: Row, second: Row) -> Duel | None:
        if first.fusion is None or second.fusion is None:
            return None
        if (second, first) in self._duels:
            reverse = self._duels[second, first]
            return -reverse if reverse else None
        if (first, second) not in self._duels:
            self._duels[first, second] = profile_duel(first.fusion, second.fusion)
        return self._duels[first, second]

    def dominators(self, row: Row) -> list[str]:
        """The fusion entries whose profile dominates this one's."""
        others = (other for other in self.rows if other is not row)
        return [other.name for other in others if (duel := self.profile_duel(row, other)) and duel.is_dominated]


def _check_same_queries(contestants: Sequence[Contestant]) -> None:
    """Each factsheet can be sound on its own and still not fit the others."""
    metric = HEADLINE[contestants[0].sheet.task]
    by_form = {
        (each.sheet.split.shared, len(run) if each.sheet.split.shared else None): each.result.path
        for each in contestants
        for run in each.result.outcomes(metric)
    }
    if len(by_form) > 1:
        paths = " and ".join(map(str, by_form.values()))
        raise TagboardError(f"{paths} name the same split but hold different test queries. Score them again.")


def _best_first(contestant: Contestant) -> tuple[int, float, str]:
    """Entries without the headline metric come last, ordered by the first metric that they have."""
    scores = contestant.sheet.scores
    for position, metric in enumerate(METRICS[contestant.sheet.task]):
        if score := scores.get(metric):
            return position, -score.mean, contestant.name
    return len(scores), 0, contestant.name
