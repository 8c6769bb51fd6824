"""From what a user asked for to the runs that are still to do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tagboard.data import store
from tagboard.data.catalog import SUITES
from tagboard.errors import TagboardError, did_you_mean
from tagboard.progress import say
from tagboard.protocol.scope import Level, Scope
from tagboard.results.factsheets import Result
from tagboard.results.outcomes import FinishedRun
from tagboard.runner.provenance import code_digest
from tagboard.runner.results import Ledger
from tagboard.schema.entries import Entry, find_entry
from tagboard.schema.factsheet import Run
from tagboard.schema.manifest import Manifest
from tagboard.schema.versions import METRICS, RUNS, TASKS, Task

TRANSFER_SOURCE = "cora"
MAX_RUNS = 100


@dataclass(frozen=True)
class Request:
    entries: Sequence[str]
    datasets: Sequence[str] = ()
    suite: str | None = None
    task: Task | None = None
    level: Level = 3
    runs: int = RUNS
    transfer_to: Sequence[str] = ()
    metrics: Sequence[str] = ()
    """All of them if empty."""
    out: Path = Path("results")
    device: str = "cpu"
    sandbox: bool = False
    force: bool = False


@dataclass
class Assignment:
    """One factsheet to bring about."""

    entry: Entry
    dataset: str
    task: Task
    is_baseline: bool
    """Nobody named it: a fusion entry's gains need it."""
    ledger: Ledger
    result: Result | None
    finished: dict[int, FinishedRun] = field(default_factory=dict)
    """Runs that the factsheet does not hold yet."""
    to_do: dict[int, Scope] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.entry.name} on {self.dataset} ({self.task})"

    @property
    def is_done(self) -> bool:
        return not self.to_do and not self.finished


def check_settings(level: int, runs: int, device: str) -> None:
    if level not in (1, 2, 3):
        raise TagboardError(f"There is no level {level!r}: give 1, 2 or 3.")
    if not 1 <= runs <= MAX_RUNS:
        raise TagboardError(f"Cannot do {runs} runs: give 1 to {MAX_RUNS}.")
    if not re.fullmatch(r"cpu|mps|(cuda|xpu)(:\d+)?", device):
        raise TagboardError(f"Unknown device '{device}': give cpu, cuda, cuda:N, mps or xpu.")


def chosen_metrics(names: Sequence[str], task: Task) -> frozenset[str]:
    """Those of the names that belong to the task; all of its metrics if none does."""
    known = [*METRICS["link"], *METRICS["node"]]
    for name in names:
        if name not in known:
            raise TagboardError(f"Unknown metric '{name}'.{did_you_mean(name, known)} Choose from {', '.join(known)}.")
    return frozenset(names) & frozenset(METRICS[task]) or frozenset(METRICS[task])


def can_transfer(manifest: Manifest) -> bool:
    return manifest.inductive and manifest.transfers


def plan(request: Request) -> list[Assignment]:
    """Every fault in the request shows here, before any work starts."""
    check_settings(request.level, request.runs, request.device)
    if request.out.exists() and not request.out.is_dir():
        raise TagboardError(f"{request.out} is a file. Give --out a folder.")
    metrics = {task: chosen_metrics(request.metrics, task) for task in TASKS}
    wanted = list(_entries_and_tasks(request))
    describe = cache(store.describe)
    datasets = list(dict.fromkeys(describe(name).info.name for name in _dataset_names(request)))
    named_targets = [describe(name).info.name for name in request.transfer_to]
    assignments, skipped = [], {}
    for entry, task, is_baseline in wanted:
        for name in datasets:
            if task not in describe(name).tasks:
                skipped[name, task] = f"Skipping the {task} task on {name}: {describe(name).why_not[task]}"
                continue
            targets = {*named_targets, *(datasets if name == TRANSFER_SOURCE else ())} - {name}
            usable = frozenset(
                each for each in targets if can_transfer(entry.manifest) and task in describe(each).tasks
            )
            ledger = Ledger(request.out, entry.manifest, name, describe(name).digest, task)
            assignment = Assignment(entry, name, task, is_baseline, ledger, ledger.result())
            _find_work(assignment, Scope(request.level, metrics[task], usable), request)
            assignments.append(assignment)
    if not assignments:
        raise TagboardError("\n".join([*skipped.values(), "That leaves nothing to score."]))
    for message in skipped.values():
        say(message)
    return assignments


def _dataset_names(request: Request) -> list[str]:
    suite = request.suite or (None if request.datasets else "core")
    if suite is not None and suite not in SUITES:
        raise TagboardError(f"Unknown suite '{suite}'.{did_you_mean(suite, SUITES)} Choose from {', '.join(SUITES)}.")
    return [*(SUITES[suite] if suite else ()), *request.datasets]


def _entries_and_tasks(request: Request) -> Iterator[tuple[Entry, Task, bool]]:
    """The named entries, then the baselines that they need."""
    named = [find_entry(reference) for reference in request.entries]
    wanted = [(entry, task, False) for entry in named for task in entry.manifest.tasks if request.task in (None, task)]
    idle = [entry.name for entry in named if request.task and request.task not in entry.manifest.tasks]
    if not wanted:
        raise TagboardError(f"No [{request.task}] table in the manifest of {', '.join(idle)}: choose the other --task.")
    if idle:
        say(f"Skipping {', '.join(idle)}: no [{request.task}] table in the manifest.")
    for entry, task, _ in list(wanted):
        for baseline in entry.baselines():
            if task not in baseline.manifest.tasks:
                raise TagboardError(f"{entry.name} names {baseline.name} as an ablation, which has no [{task}] table.")
            wanted.append((baseline, task, True))
    digests: dict[str, str] = {}
    seen = set()
    for entry, task, is_baseline in wanted:
        if digests.setdefault(entry.name, entry.manifest.digest) != entry.manifest.digest:
            raise TagboardError(f"Two different entries are named '{entry.name}', one in {entry.folder}. Rename yours.")
        if (entry.name, task) not in seen:
            seen.add((entry.name, task))
            yield entry, task, is_baseline


def _find_work(assignment: Assignment, scope: Scope, request: Request) -> None:
    """A run that has to be done again keeps all that it measured, so that no factsheet gets thinner."""
    published = dict(enumerate(assignment.result.sheet.runs)) if assignment.result else {}
    pending = assignment.ledger.pending()
    forced = request.force and not assignment.is_baseline

    def serves(run: Run, needed: Scope) -> bool:
        return (
            Scope.of(run).covers(needed)
            and (run.sandboxed or not request.sandbox)
            and all(
                store.describe(name).digest == run.transfer[name].dataset_digest
                for name in needed.targets & scope.targets
            )
        )

    # A baseline that answers the request stands, whichever release scored it.
    asked = range(request.runs)
    if assignment.is_baseline and all(seed in published and serves(published[seed], scope) for seed in asked):
        return
    for seed in range(max(request.runs, len(published))):
        scopes = [*([scope] if seed in asked else []), *([Scope.of(published[seed])] if seed in published else [])]
        needed = scopes[0] | scopes[-1]

        def is_fresh(run: Run, needed: Scope = needed) -> bool:
            return serves(run, needed) and (run.code_digest, run.device) == (code_digest(), request.device)

        if forced and seed in asked:
            assignment.to_do[seed] = needed
        elif seed in published and is_fresh(published[seed]):
            continue
        elif seed in pending and is_fresh(pending[seed].run) and Scope.of(pending[seed].run) == needed:
            assignment.finished[seed] = pending[seed]
        else:
            assignment.to_do[seed] = needed
