"""Does the runs that a plan lists, side by side, and keeps each as it finishes."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path

from tagboard.data import store
from tagboard.errors import TagboardError
from tagboard.progress import progress, say
from tagboard.protocol.preparation import Preparation
from tagboard.protocol.questions import Questions
from tagboard.protocol.scope import Scope
from tagboard.results.assembly import Subject
from tagboard.results.outcomes import FinishedRun
from tagboard.runner.jobs import Job, perform
from tagboard.runner.materials import Materials, bare_spec, cores, default_threads
from tagboard.runner.plan import Assignment, Request
from tagboard.runner.process.limits import Limits
from tagboard.runner.process.remote import StoppedError
from tagboard.runner.process.sandbox import ensure_sandbox
from tagboard.runner.process.worker import WorkerOptions, stop_workers, warm_up
from tagboard.runner.provenance import provenance
from tagboard.schema.factsheet import Budget
from tagboard.schema.versions import HEADLINE

_MOST_DEFAULT_JOBS = 8
_JOBS_IN_FLIGHT_ON_A_CLUSTER = 256
preparation = cache(Preparation)


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None
    threads: int | None = None
    cluster: str | None = None
    limits: Limits = field(default_factory=Limits)
    log: Path | None = None


def questions_of(assignment: Assignment) -> dict[int, Questions]:
    """For each run that the factsheet lacks, finished or not."""
    scopes = {seed: Scope.of(each.run) for seed, each in assignment.finished.items()} | assignment.to_do
    return {
        seed: preparation(assignment.dataset, assignment.task).questions(
            seed,
            scope,
            inductive=assignment.entry.manifest.inductive,
            targets=[preparation(target, assignment.task) for target in sorted(scope.targets)],
        )
        for seed, scope in sorted(scopes.items())
    }


@contextmanager
def run_pool(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that each wait on one worker. Ctrl-C, or any error, ends the workers at once."""
    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            stop_workers()
            raise


def default_jobs(threads: int, device: str) -> int:
    return max(1, min(cores() // threads, _MOST_DEFAULT_JOBS)) if device == "cpu" else 1


def execute(assignments: Sequence[Assignment], request: Request, resources: Resources) -> dict[str, str]:
    """Sets each assignment's `result`. Returns the reason for each that failed, by its description."""
    unfinished = [assignment for assignment in assignments if not assignment.is_done]
    if not unfinished:
        return {}
    if request.sandbox:
        ensure_sandbox()
    with ExitStack() as stack:
        execution = _Execution(request, resources)
        threads = max(execution.options(assignment).threads for assignment in unfinished)
        jobs = resources.jobs or default_jobs(threads, request.device)
        if resources.cluster:
            from tagboard.runner.cluster import cluster_executor

            cluster = stack.enter_context(cluster_executor(resources.cluster))
            execution.perform = lambda job: cluster.submit(perform, job).result()
            jobs = resources.jobs or _JOBS_IN_FLIGHT_ON_A_CLUSTER
        total = sum(len(assignment.to_do) for assignment in unfinished)
        execution.advance = stack.enter_context(progress(f"Scoring: {total} run{'s' * (total != 1)}", total))
        pool = stack.enter_context(run_pool(jobs))
        futures = [
            future
            for _, group in groupby(unfinished, key=lambda assignment: assignment.entry.name)
            for future in execution.start(list(group), pool)
        ]
        for future in futures:
            future.result()
    return execution.failures


class _Execution:
    def __init__(self, request: Request, resources: Resources) -> None:
        self.request, self.resources = request, resources
        self.perform: Callable[[Job], FinishedRun] = perform
        self.advance: Callable[[float], None] = lambda amount: None
        self.failures: dict[str, str] = {}
        self._lock = threading.Lock()

    def options(self, assignment: Assignment) -> WorkerOptions:
        threads = self.resources.threads or default_threads(store.describe(assignment.dataset).nodes)
        return WorkerOptions(threads, self.request.sandbox, self.resources.limits, self.resources.log)

    def start(self, assignments: list[Assignment], pool: ThreadPoolExecutor) -> list[Future]:
        """Prepares one entry, while those before it run. Its texts are encoded together: a model loads once."""
        prepared = []
        for assignment in assignments:
            with self._failing(assignment):
                if not self.resources.cluster:
                    warm_up(bare_spec(assignment.entry, assignment.task), self.options(assignment))
                prepared.append((assignment, questions_of(assignment)))
        futures = []
        with self._failing(*(assignment for assignment, _ in prepared)):
            everything = [questions for _, by_seed in prepared for questions in by_seed.values()]
            materials = Materials.gather(assignments[0].entry, everything, self.request.device, self.request.sandbox)
            for assignment, by_seed in prepared:
                options = self.options(assignment)
                jobs = {
                    seed: Job(materials.spec(each), options, each, materials.features) for seed, each in by_seed.items()
                }
                if not assignment.to_do:
                    self._publish(assignment, next(iter(jobs.values())))
                futures += [pool.submit(self._run, assignment, jobs[seed]) for seed in sorted(assignment.to_do)]
        return futures

    def _run(self, assignment: Assignment, job: Job) -> None:
        with self._failing(assignment):
            if str(assignment) not in self.failures:
                finished = self.perform(job)
                assignment.ledger.keep(finished)
                with self._lock:
                    assignment.finished[finished.run.seed] = finished
                    if assignment.finished.keys() >= assignment.to_do.keys():
                        self._publish(assignment, job)
        self.advance(1)

    def _publish(self, assignment: Assignment, job: Job) -> None:
        questions, limits = job.questions, job.options.limits
        first = preparation(assignment.dataset, assignment.task).quick_questions(0, questions.scope)
        origin = provenance(
            "",
            device=job.spec.device,
            threads=job.options.threads,
            encoders=job.features.encoder_uses(),
            in_process=False,
        )
        budget = Budget(seconds=limits.seconds, memory_bytes=limits.memory_bytes)
        subject = Subject(assignment.entry.manifest, first.dataset, assignment.task, first.split, budget, origin)
        assignment.result = assignment.ledger.publish(subject, assignment.finished)
        score = assignment.result.sheet.scores[HEADLINE[assignment.task]]
        say(f"Scored {assignment}" + (f": {HEADLINE[assignment.task]} {100 * score.mean:.1f}" if score else ""))

    @contextmanager
    def _failing(self, *assignments: Assignment) -> Iterator[None]:
        """A fault that a user can mend fails these assignments alone."""
        try:
            yield
        except StoppedError:
            raise
        except TagboardError as error:
            new = [assignment for assignment in assignments if str(assignment) not in self.failures]
            for assignment in new:
                self.failures[str(assignment)] = str(error)
                assignment.result = None
            if new:
                say(f"Failed: {', '.join(map(str, new))}: {error}")
