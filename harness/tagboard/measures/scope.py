"""How much of the protocol a run goes through."""

from dataclasses import dataclass
from typing import Literal

from tagboard.schema.factsheet import Run

type Level = Literal[1, 2, 3]


@dataclass(frozen=True)
class Scope:
    level: Level
    metrics: frozenset[str]
    targets: frozenset[str] = frozenset()
    """Datasets to transfer to."""

    @classmethod
    def of(cls, run: Run) -> Scope:
        return cls(run.level, frozenset(run.metrics), frozenset(run.targets))

    def __or__(self, other: Scope) -> Scope:
        return Scope(max(self.level, other.level), self.metrics | other.metrics, self.targets | other.targets)

    def covers(self, other: Scope) -> bool:
        return self | other == self
