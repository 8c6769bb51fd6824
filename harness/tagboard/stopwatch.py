"""Elapsed time that other programs on the machine do not inflate."""

import time
from pathlib import Path

_SCHEDULER = Path("/proc/thread-self/schedstat")


def clock() -> float:
    """Seconds on the wall clock, less those that this thread spent waiting for a core (known on Linux)."""
    if not _SCHEDULER.exists():
        return time.perf_counter()
    while True:
        waited, now = _waited(), time.perf_counter()
        if waited == _waited():  # else the thread lost its core between the two readings
            return now - waited


def _waited() -> float:
    return int(_SCHEDULER.read_bytes().split()[1]) / 1e9
