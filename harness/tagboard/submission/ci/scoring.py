"""Scores what is due, sandboxed, into an artifact's folder. Nothing that an entry says reaches the job's log."""

import json
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, field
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
from tagboard.settings.benchmark import Benchmark, Source
from tagboard.submission.ci.backlog import Due, Selection, backlog, level_of
from tagboard.submission.ci.checkout import PUBLISHED
from tagboard.submission.ci.job import left_out_markdown, quoted
from tagboard.submission.ci.transport import copy_result

RUN_SECONDS = 3600


class OutOfTime(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for one entry's failure."""


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Reasons by what failed. They may hold an entry's own words."""
    left_out: dict[str, str] = field(default_factory=dict)

    def markdown(self) -> str:
        parts = [f"### Failed: {markdown_text(what)}\n\n{quoted(why)}" for what, why in self.failures.items()]
        return "\n\n".join(filter(None, [*parts, left_out_markdown(self.left_out)]))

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


def score(selection: Selection, out: Path, outcome: Outcome, *, with_baselines: bool = False) -> None:
    ensure_sandbox()
    with logging_to(out), tempfile.TemporaryDirectory() as work:
        found = backlog(selection, with_baselines=with_baselines)
        outcome.left_out |= found.left_out
        outcome.failures |= found.faults
        if found.due and PUBLISHED.is_dir():  # so that a new result measures all that the one it replaces did
            shutil.copytree(PUBLISHED, work, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        for due in found.due:
            try:
                _score_one(due, selection, Path(work), out, outcome)
            except TagboardError as error:
                outcome.failures[str(due)] = str(error)


def _score_one(due: Due, selection: Selection, work: Path, out: Path, outcome: Outcome) -> None:
    dataset, setting = due.dataset, due.setting
    if why := Benchmark(Source(dataset), setting).obstacle:
        outcome.left_out[f"{dataset} ({setting})"] = why
        return
    if lock.locked(dataset) is None:
        verify(dataset, write_lock=True)
        write_atomically(out / f"{dataset}.lock.json", json.dumps(json.loads(lock.LOCK_FILE.read_bytes())[dataset]))
    request = Request(
        [str(due.entry.folder)],
        [dataset],
        task=setting.task.name,
        settings=[setting.name],
        level=level_of(setting),
        transfer_to=[name for name in selection.targets(due.entry, dataset, setting) if _is_at_hand(name, outcome)],
        out=work,
        sandbox=True,
        audit=True,
    )
    # Other baselines are entries too, and are scored in their own turn.
    earlier = {each: each.result for each in plan(request) if each.entry.name in due.lacking}
    try:
        outcome.failures |= execute(list(earlier), request, Resources(limits=Limits(seconds=RUN_SECONDS)))
    finally:  # also when the time is over
        for result in (each.result for each in earlier if each.result and each.result is not earlier[each]):
            copy_result(result, out / "results")
            outcome.results.append(result)


def _is_at_hand(target: str, outcome: Outcome) -> bool:
    """A target that cannot be downloaded costs that transfer, and not the result."""
    what = f"the transfer to {target}"
    try:
        return what not in outcome.left_out and bool(store.describe(target))
    except TagboardError as error:
        outcome.left_out[what] = str(error)
        return False
