"""What every benchmark shares. Each `bench_*.py` has `rows()`, which yields `Row`s."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    work: str
    seconds: float
    peer: str | None = None
    peer_seconds: float | None = None
    goal: float | None = None
    """With a peer, the ratio to reach; without one, the budget in seconds."""
    note: str = ""
    """The evidence that quality is no worse, or the peak memory."""


def seconds(work: Callable[[], Any], repeats: int = 5) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def tagboard(*arguments: object) -> str:
    """Runs the command as a user would, and returns what it printed."""
    command = [sys.executable, "-m", "tagboard", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout
