"""A model as the measures see it: something to fit once and then ask, wherever it runs."""

from dataclasses import dataclass, field
from typing import Protocol

from numpy.typing import NDArray

from tagboard.contract import LabelledNodes, LabelledPairs
from tagboard.tasks.graph_files import GraphFiles

type Supervision = tuple[LabelledPairs] | tuple[LabelledNodes, LabelledNodes]
"""What `fit` takes between the graph and the context."""


@dataclass(frozen=True)
class Fitted:
    seconds: float
    parameters: int | None


@dataclass(frozen=True)
class Answer:
    values: NDArray
    """float64, in whatever shape the model gave."""
    seconds: float
    """In the model's method alone."""


@dataclass(frozen=True)
class Status:
    """Of the model's process, so far."""

    peak_memory_bytes: int | None = None
    used_accelerator: bool = False
    training_precision: str | None = None
    changed_inputs: list[str] = field(default_factory=list)
    """Which of its inputs the model wrote to, if they are watched."""


class Model(Protocol):
    """Each call opens a new graph object. Any failure of the model is an `EntryError`."""

    def fit(self, graph: GraphFiles, supervision: Supervision) -> Fitted: ...

    def ask(self, graph: GraphFiles, queries: NDArray, known: LabelledNodes | None) -> Answer: ...

    def status(self) -> Status: ...
