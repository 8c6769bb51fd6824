"""What a metric is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from tagboard.tasks.truth import Truth


@dataclass(frozen=True)
class Metric:
    name: str
    truth: type
    judge: Callable[[Metric, Any, NDArray], dict[str, NDArray] | str]
    """From the truth and the answers to columns of outcomes, or to the reason why there are none."""
    summarise: Callable[[Mapping[str, NDArray]], float] | None = None
    """From a run's columns to its score, if that is not the mean of the column with the metric's name."""
    usual: bool = True
    """Whether it is taken when no metric is named."""

    @property
    def cutoff(self) -> int:
        return int(self.name.partition("@")[2])

    def outcomes(self, truth: Truth, answers: NDArray) -> dict[str, NDArray] | str:
        return self.judge(self, truth, answers)

    def score(self, truth: Truth, answers: NDArray) -> float:
        columns = self.outcomes(truth, answers)
        assert not isinstance(columns, str), columns
        return self.summarise(columns) if self.summarise else float(columns[self.name].mean())
