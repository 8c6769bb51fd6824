"""A model as the protocol sees it: something to fit once and then question, wherever it runs."""

from dataclasses import dataclass
from typing import Protocol

from numpy.typing import NDArray

from tagboard.contract import LabelledNodes, LabelledPairs
from tagboard.protocol.handover import GraphFiles

# What `fit` takes between the graph and the context: (valid,) for links, (train, valid) for nodes.
type Supervision = tuple[LabelledPairs] | tuple[LabelledNodes, LabelledNodes]


@dataclass(frozen=True)
class Fitted:
    seconds: float
    parameters: int | None


@dataclass(frozen=True)
class Answer:
    values: NDArray
    """float64, in whatever shape the model gave. The protocol checks it."""
    seconds: float
    """In the model's method alone."""


class Examinee(Protocol):
    """Each call opens a new graph object. Any failure of the model is an `EntryError`."""

    def fit(self, graph: GraphFiles, supervision: Supervision) -> Fitted: ...

    def ask(self, graph: GraphFiles, queries: NDArray, known: LabelledNodes | None) -> Answer:
        """`score(graph, queries)` if `known` is None, else `classify(graph, queries, known)`."""

    def peak_memory(self) -> int | None:
        """In bytes, so far."""
