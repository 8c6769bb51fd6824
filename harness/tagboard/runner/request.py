"""What a user asks `run` for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tagboard.errors import TagboardError
from tagboard.measures.metrics import find_metric, usual_metrics
from tagboard.measures.scope import Level
from tagboard.progress import say
from tagboard.schema.versions import RUNS, Task
from tagboard.settings.benchmark import Benchmark
from tagboard.text.hardware import require_device
from tagboard.text.prompting.access import LOCAL_ONLY, Access

MAX_RUNS = 100


@dataclass(frozen=True)
class Request:
    entries: Sequence[str]
    datasets: Sequence[str] = ()
    suite: str | None = None
    task: Task | None = None
    settings: Sequence[str] = ()
    """The standard one if empty."""
    sample: int | None = None
    panel: bool = False
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Values for parameters. Each named entry is scored with every combination."""
    level: Level = 3
    runs: int = RUNS
    transfer_to: Sequence[str] = ()
    metrics: Sequence[str] = ()
    """The usual ones if empty."""
    out: Path = Path("results")
    device: str = "cpu"
    sandbox: bool = False
    audit: bool = False
    """Whether one run of each result, picked at random, gets a twin. Always so for a result to be published."""
    force: bool = False
    access: Access = LOCAL_ONLY

    def __post_init__(self) -> None:
        if self.level not in (1, 2, 3):
            raise TagboardError(f"There is no level {self.level!r}: give 1, 2 or 3.")
        if not 1 <= self.runs <= MAX_RUNS:
            raise TagboardError(f"Cannot do {self.runs} runs: give 1 to {MAX_RUNS}.")
        if self.sample is not None and self.sample < 1:
            raise TagboardError(f"Cannot ask a sample of {self.sample} queries: give 1 or more.")
        for name in self.metrics:
            find_metric(name)
        check_device(self.device)

    def metrics_of(self, benchmark: Benchmark) -> frozenset[str]:
        """The named metrics that the benchmark has; its usual ones if it has none of them."""
        truth = benchmark.setting.truth
        named = frozenset(name for name in self.metrics if find_metric(name).truth is truth)
        return named or frozenset([*usual_metrics(truth), *benchmark.outline.further_metrics])

    def name_unused_metrics(self, benchmarks: Sequence[Benchmark]) -> None:
        for name in self.metrics:
            if all(find_metric(name).truth is not each.setting.truth for each in benchmarks):
                say(f"Leaving out {name}: it is a metric of another task or setting.")


def check_device(device: str) -> None:
    if not re.fullmatch(r"cpu|mps|(cuda|xpu)(:\d+)?", device):
        raise TagboardError(f"Unknown device '{device}': give cpu, cuda, cuda:N, mps or xpu.")
    require_device(device)


def metric_names(metrics: str | Sequence[str]) -> list[str]:
    return ",".join([metrics] if isinstance(metrics, str) else metrics).lower().replace(",", " ").split()
