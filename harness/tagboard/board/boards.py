"""A board: the results that may share a table, ranked, with their gains."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from tagboard.board.contrasts import score_difference
from tagboard.board.dominance import Duel, profile_duel
from tagboard.board.gains import Fusion, fusion_of
from tagboard.board.measures import Contestant, Mark, Measured
from tagboard.board.ranks import Rank, ranks
from tagboard.errors import TagboardError
from tagboard.metrics.equations import AXES, Axis
from tagboard.metrics.significance import Difference
from tagboard.schema.factsheet import Factsheet
from tagboard.schema.versions import Task


class BoardKey(NamedTuple):
    """Results share a table only if all of this is the same."""

    task: Task
    dataset: str
    protocol_version: int
    dataset_digest: str
    split_digest: str
    setting: str
    sample: int | None

    @classmethod
    def of(cls, sheet: Factsheet) -> BoardKey:
        data, split = sheet.dataset, sheet.split
        return cls(
            sheet.task, data.name, sheet.protocol_version, data.digest, split.digest, sheet.setting, sheet.sample
        )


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

    @property
    def marks(self) -> Sequence[Mark]:
        return self.contestant.marks

    @property
    def title(self) -> str:
        """A variant's says what was set."""
        _, _, params = self.name.partition("@")
        return f"{self.sheet.entry.title}, {unquote(params)}" if params else self.sheet.entry.title

    @property
    def description(self) -> str:
        """A half's factsheet of schema 1 holds the description of the whole."""
        entry = self.sheet.entry
        if entry.ablation_of is None:
            return entry.description
        lacking = "edges" if entry.modality == "text" else "language model"
        return f"One half of {entry.ablation_of}: the same model without the {lacking}, scored as its baseline."


class Board:
    def __init__(self, key: BoardKey, contestants: Iterable[Contestant], variant: str = "") -> None:
        self.key = key
        self.task, self.setting, self.sample = key.task, key.setting, key.sample
        self.variant = variant
        """Tells apart boards whose datasets have one name but differ; otherwise empty."""
        self.contestants = sorted(contestants, key=_best_first)
        self.headline = self.contestants[0].metric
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
        means = {each: each.headline.mean for each in self.contestants if each.headline}
        scored = list(means)
        found = ranks(list(means.values()), lambda row, other: self.difference(scored[row], scored[other]))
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
    def best_without_lm(self) -> Row | None:
        """A fusion entry can gain over its own baselines and still be far below this one."""
        return next((row for row in self.rows if row.rank and not row.contestant.uses_language_model), None)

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
        held = (metric for each in self.contestants for metric, score in each.sheet.scores.items() if score)
        return [self.headline, *sorted(set(held) - {self.headline}, key=_metric_order)]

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
    metric = contestants[0].metric
    by_form = {
        (each.sheet.split.shared, len(run) if each.sheet.split.shared else None): each.result.path
        for each in contestants
        for run in each.result.outcomes(metric)
    }
    if len(by_form) > 1:
        paths = " and ".join(map(str, by_form.values()))
        raise TagboardError(f"{paths} name the same split but hold different test queries. Score them again.")


def _metric_order(metric: str) -> tuple[bool, bool, str, int]:
    """The reciprocal ranks, then those with a K by rising K, then the rest."""
    name, _, cut = metric.partition("@")
    return not name.startswith("mrr"), not cut, name, int(cut or 0)


def _best_first(contestant: Contestant) -> tuple[object, ...]:
    """Entries without the headline metric come last, ordered by the first metric that they have."""
    keys = [
        (metric != contestant.metric, _metric_order(metric), -score.mean)
        for metric, score in contestant.sheet.scores.items()
        if score
    ]
    return not keys, min(keys, default=None), contestant.name
