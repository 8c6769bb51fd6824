"""Scores what is due, sandboxed, into an artifact's folder. Nothing that an entry says reaches the job's log."""

import json
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from tagboard.board.layout import markdown_text
from tagboard.data import lock, store
from tagboard.data.verify import verify
from tagboard.errors import TagboardError
from tagboard.files import write_atomically
from tagboard.results.factsheets import Result
from tagboard.runner.execute import Resources, execute
from tagboard.runner.plan import plan
from tagboard.runner.process.limits import Limits
from tagboard.runner.process.sandbox import ensure_sandbox
from tagboard.runner.request import Request
from tagboard.schema.entries import Entry, read_entry
from tagboard.schema.versions import Task
from tagboard.submission.ci.backlog import Selection, is_due, obstacle
from tagboard.submission.ci.checkout import PUBLISHED
from tagboard.submission.ci.job import quoted
from tagboard.submission.ci.transport import copy_result
from tagboard.submission.new import SUBMISSIONS

RUN_SECONDS = 3600


class OutOfTime(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for one entry's failure."""


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Reasons by what failed. They may hold an entry's own words."""
    waiting: dict[str, str] = field(default_factory=dict)

    def markdown(self) -> str:
        parts = [f"### Failed: {markdown_text(what)}\n\n{quoted(why)}" for what, why in self.failures.items()]
        if self.waiting:
            lines = "\n".join(f"- {markdown_text(f'{name}: {why}')}" for name, why in self.waiting.items())
            parts.append(f"### Waiting for a maintainer's run\n\n{lines}")
        return "\n\n".join(parts)

    def raise_if_failed(self) -> None:
        if self.failures:
            raise TagboardError(f"Failed: {', '.join(self.failures)}. The job's summary has the reasons.")


@contextmanager
def within(minutes: float, outcome: Outcome) -> Iterator[None]:
    """GitHub ends a job after six hours, and would keep none of its results."""

    def ring(number: int, frame: object) -> None:
        raise OutOfTime

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, minutes * 60)
    try:
        yield
    except OutOfTime:
        outcome.failures["the job"] = f"Its {minutes:g} minutes are over. What was finished is kept."
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextmanager
def logging_to(out: Path) -> Iterator[None]:
    out.mkdir(parents=True, exist_ok=True)
    with (out / "log.txt").open("a", encoding="utf-8", errors="replace") as log, redirect_stderr(log):
        yield


def score(selection: Selection, out: Path, outcome: Outcome) -> None:
    ensure_sandbox()
    names = selection.names()
    with logging_to(out), tempfile.TemporaryDirectory() as work:
        if PUBLISHED.is_dir():  # so that a new result measures all that the one it replaces did
            shutil.copytree(PUBLISHED, work, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        for name in names:
            with _noting_failure(name, outcome):
                entry = read_entry(SUBMISSIONS / name)
                for dataset, task in product(selection.datasets, selection.tasks(entry)):
                    if not is_due(entry, dataset, task, selection.targets(dataset)):
                        continue
                    if why := obstacle(entry):
                        outcome.waiting[name] = why
                        break
                    with _noting_failure(f"{name} on {dataset} ({task})", outcome):
                        _score_one(entry, dataset, task, selection.targets(dataset), Path(work), out, outcome)


def _score_one(
    entry: Entry, dataset: str, task: Task, targets: list[str], work: Path, out: Path, outcome: Outcome
) -> None:
    targets = [target for target in targets if task in store.describe(target).tasks]
    if task not in store.describe(dataset).tasks or not is_due(entry, dataset, task, targets):
        return
    if lock.locked(dataset) is None:
        verify(dataset, write_lock=True)
        write_atomically(out / f"{dataset}.lock.json", json.dumps(json.loads(lock.LOCK_FILE.read_bytes())[dataset]))
    request = Request(
        [str(entry.folder)], [dataset], task=task, transfer_to=targets, out=work, sandbox=True, audit=True
    )
    # Other baselines are entries too, and are scored in their own turn.
    own = [each for each in plan(request) if entry.name in (each.entry.name, each.entry.manifest.ablation_of)]
    outcome.failures |= execute(own, request, Resources(limits=Limits(seconds=RUN_SECONDS)))
    for result in filter(None, (assignment.result for assignment in own)):
        copy_result(result, out / "results")
        outcome.results.append(result)


@contextmanager
def _noting_failure(what: str, outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except TagboardError as error:
        outcome.failures[what] = str(error)
