"""Messages and progress bars, on standard error so that results can be piped."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_WORKFLOW_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##)(?=\[)", re.MULTILINE)

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    TimeRemainingColumn(),
    console=_console,
    transient=True,
    speed_estimate_period=3600,  # one step may take minutes
    redirect_stdout=False,
)
_LOG_SECONDS = 60
_bars_lock = threading.Lock()


def inert(text: str) -> str:
    """Text that can neither steer a terminal nor be read as a command in a GitHub job log."""
    text = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    return _WORKFLOW_COMMAND.sub(lambda match: f"{match[0]} ", text)


def say(message: str) -> None:
    _console.print(inert(message))


class _Log:
    def __init__(self, description: str, total: float | None) -> None:
        self.description, self.total, self.done = description, total, 0.0
        self.first = self.start = self.said = 0.0

    def advance(self, amount: float) -> None:
        self.done, now = self.done + amount, time.monotonic()
        if not self.first:  # the pace counts from here: the first step may have waited for others, or been resumed
            self.first, self.start, self.said = self.done, now, now
        elif self.total and self.first < self.done < self.total and now - self.said >= _LOG_SECONDS:
            self.said, left = now, round((now - self.start) * (self.total - self.done) / (self.done - self.first))
            say(f"{self.description}: {self.done / self.total:.0%} done, about {timedelta(seconds=left)} left")


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yields `advance(amount)`. A terminal gets a bar; a log gets the description, and a line a minute."""
    if not (_console.is_terminal or _console.is_jupyter):
        say(description)
        yield _Log(description, total).advance
        return
    with _bars_lock:
        task = _bars.add_task(inert(description), total=total)
        _bars.start()
    try:
        yield lambda amount: _bars.advance(task, amount)
    finally:
        with _bars_lock:
            _bars.remove_task(task)
            if not _bars.tasks:
                _bars.stop()
