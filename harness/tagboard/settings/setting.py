"""What every setting says of itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from tagboard.data.draws import Stream
from tagboard.schema.manifest import Manifest, Side
from tagboard.settings.problem import Problem, Training
from tagboard.tasks.task import Task

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset


@dataclass(frozen=True)
class Outline:
    """What a setting comes to on one dataset, known before any problem is drawn."""

    headline: str
    same_problem: bool = False
    """Whether the runs differ in their seed alone."""
    most_runs: int | None = None
    further_metrics: tuple[str, ...] = ()
    """Those that only this dataset has."""


class Setting(ABC):
    name: str
    task: Task
    version = 1
    """Raise it when the draws or the rules change: results of different versions never share a table."""
    title: str
    question: str
    """What it asks, in a sentence for a newcomer."""
    recipe: str
    """How its split is drawn."""
    unit: str
    """What the split's sizes count."""
    truth: type
    """The kind of truth in its problems, which settles the metrics."""
    headline: str
    quick_metric: str
    """For the measures that take many passes."""
    validation_metric: str
    costly_metrics: frozenset[str] = frozenset()
    """Those that need queries of their own."""
    largest_component = False
    """Whether it uses `Dataset.for_links`."""
    further_baselines: tuple[tuple[Side, str], ...] = ()

    def __repr__(self) -> str:
        return f"{self.task.name}, {self.name}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Setting) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def named(self, name: str) -> Self | None:
        """The setting of this kind that has the name."""
        return self if name == self.name else None

    def stream(self, name: str) -> Stream:
        """Settings that give the same name draw the same."""
        return Stream(name, self.version)

    def refusal(self, entry: Manifest) -> str | None:
        """Why an entry cannot serve the setting."""
        return None if self.task.name in entry.tasks else f"its manifest has no [{self.task.name}] table"

    def baselines(self, entry: Manifest) -> dict[Side, list[str]]:
        """What a fusion entry's gains are measured against here, if they can serve."""
        return {
            side: list(dict.fromkeys([*names, *(name for own, name in self.further_baselines if own == side)]))
            for side, names in entry.baselines().items()
        }

    def lock_key(self, run: int) -> str:
        """Where the lock has the digest of the run's split, if it does."""
        return f"{self.task.name}.{self.name}/{run}"

    @abstractmethod
    def outline(self, dataset: Dataset) -> Outline:
        """Raises a `TagboardError` that says why, if the setting does not apply."""

    @abstractmethod
    def problem(self, dataset: Dataset, run: int, metrics: frozenset[str]) -> Problem:
        """`metrics` are those of `costly_metrics` that are wanted."""

    @abstractmethod
    def training(self, dataset: Dataset) -> Training:
        """With nothing held out for testing."""
