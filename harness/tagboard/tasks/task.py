"""What every task says of itself."""

from abc import ABC, abstractmethod

from numpy.typing import NDArray

from tagboard.contract import LabelledNodes
from tagboard.schema.versions import Task as TaskName


class Task(ABC):
    name: TaskName
    title: str
    supervision: tuple[str, ...]
    """The arguments of `fit` between the graph and the context."""
    method: str
    arguments: tuple[str, ...]
    """Those of `method` after the graph."""
    answer: str
    """What `method` returns, in words."""
    edges_are_supervision: bool
    """Whether even a model that reads no edge learns from them."""

    @abstractmethod
    def answer_shape(self, queries: NDArray, known: LabelledNodes | None) -> tuple[int, ...]: ...

    @abstractmethod
    def confidence(self, answers: NDArray, clean: NDArray) -> NDArray:
        """[Q]: how strongly `answers` hold to what the `clean` answers said."""

    @abstractmethod
    def queries_about(self, nodes: NDArray, others: NDArray) -> NDArray:
        """Queries that put these nodes to the test, beside `others` where a query takes two."""

    def fault_in(self, answers: NDArray) -> str | None:
        """What is wrong with finite answers of the right shape."""
        return None
