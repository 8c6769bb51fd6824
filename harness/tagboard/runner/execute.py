"""Does the runs that a plan lists, side by side, and keeps each as it finishes."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from tagboard.errors import EntryError, TagboardError
from tagboard.measures.measure import FinishedRun, Subject
from tagboard.measures.questions import Conditions, Questions
from tagboard.progress import progress, say
from tagboard.results.entry_code import entry_code
from tagboard.runner.assignment import Assignment
from tagboard.runner.materials import Launch, Materials, bare_spec, cores, default_threads
from tagboard.runner.process.limits import Limits
from tagboard.runner.process.remote import StoppedError
from tagboard.runner.process.sandbox import ensure_sandbox
from tagboard.runner.process.worker import WorkerOptions, stop_workers, warm_up
from tagboard.runner.provenance import provenance
from tagboard.runner.request import Request
from tagboard.schema.factsheet import Budget, Factsheet
from tagboard.text.prompting.access import OutOfTokensError

_MOST_DEFAULT_JOBS = 8
_JOBS_IN_FLIGHT_ON_A_CLUSTER = 256


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None
    threads: int | None = None
    cluster: str | None = None
    limits: Limits = field(default_factory=Limits)
    log: Path | None = None


@dataclass(frozen=True)
class Job:
    """One run. This machine and a cluster's workers do it through the same method."""

    launch: Launch
    questions: Questions
    conditions: Conditions

    def perform(self) -> FinishedRun:
        return self.questions.put_to(self.launch.asker, self.conditions)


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
    for assignment in unfinished:
        assignment.ledger.require_writable()
    leaders: dict[str, Assignment] = {}
    for assignment in unfinished:
        leaders.setdefault(assignment.ledger.identity, assignment)
    execution = _Execution(request, resources)
    execution.carry_out(list(leaders.values()))
    # Two entries with one identity are scored once: the second finds the runs of the first.
    followers = [each for each in unfinished if leaders[each.ledger.identity] is not each]
    for assignment in followers:
        assignment.find_work()
    execution.carry_out([assignment for assignment in followers if not assignment.is_done])
    return execution.failures


class _Execution:
    def __init__(self, request: Request, resources: Resources) -> None:
        self.request, self.resources = request, resources
        self.perform: Callable[[Job], FinishedRun] = Job.perform
        self.advance: Callable[[float], None] = lambda amount: None
        self.failures: dict[str, str] = {}
        self._futures: deque[Future] = deque()
        self._lock = threading.Lock()

    def carry_out(self, assignments: list[Assignment]) -> None:
        for assignment in assignments:
            if assignment.basis:
                self._publish(assignment, assignment.basis, "Reused an earlier result for")
        if not (assignments := [assignment for assignment in assignments if not assignment.basis]):
            return
        if self.request.sandbox:
            ensure_sandbox()
        with ExitStack() as stack:
            threads = max(self._options(assignment).threads for assignment in assignments)
            jobs = self.resources.jobs or default_jobs(threads, self.request.device)
            if self.resources.cluster:
                from tagboard.runner.cluster import cluster_executor

                cluster = stack.enter_context(cluster_executor(self.resources.cluster))
                self.perform = lambda job: cluster.submit(job.perform).result()
                jobs = self.resources.jobs or _JOBS_IN_FLIGHT_ON_A_CLUSTER
            total = sum(len(assignment.to_do) + len(assignment.doubted) for assignment in assignments)
            self.advance = stack.enter_context(progress(f"Scoring: {total} run{'s' * (total != 1)}", total))
            self._pool = stack.enter_context(run_pool(jobs))
            for _, group in groupby(
                sorted(assignments, key=_encoding_order), key=lambda assignment: assignment.entry.name
            ):
                self._start(list(group))
            while self._futures:
                self._futures.popleft().result()

    def _options(self, assignment: Assignment) -> WorkerOptions:
        threads = self.resources.threads or default_threads(assignment.benchmark.source.num_nodes)
        return WorkerOptions(threads, self.request.sandbox, self.resources.limits, self.resources.log)

    def _start(self, assignments: list[Assignment]) -> None:
        """Prepares one entry, while those before it run. Its texts are encoded together: a model loads once."""
        request, prepared = self.request, {}
        for assignment in assignments:
            with self._failing(assignment):
                if not self.resources.cluster:
                    warm_up(bare_spec(assignment.entry, assignment.task), self._options(assignment))
                prepared[assignment] = assignment.questions()
        with self._failing(*prepared):
            sets = [folder for runs in prepared.values() for each in runs.values() for folder in each.text_sets()]
            materials = Materials.gather(assignments[0].entry, sets, request.device, request.sandbox, request.access)
            for assignment, by_seed in prepared.items():
                benchmark, options = assignment.benchmark, self._options(assignment)
                jobs = {
                    seed: Job(
                        materials.launch(benchmark.source.name, benchmark.setting, seed, options),
                        questions,
                        Conditions(assignment.code_digest, request.device, request.sandbox, seed == assignment.twinned),
                    )
                    for seed, questions in by_seed.items()
                }
                with self._lock:
                    self._submit(assignment, jobs, sorted(assignment.to_do))
                    self._proceed(assignment, jobs)

    def _submit(self, assignment: Assignment, jobs: dict[int, Job], seeds: list[int]) -> None:
        self._futures.extend(self._pool.submit(self._run, assignment, jobs, seed) for seed in seeds)

    def _run(self, assignment: Assignment, jobs: dict[int, Job], seed: int) -> None:
        with self._failing(assignment):
            if str(assignment) not in self.failures:
                finished, entry, task = self.perform(jobs[seed]), assignment.entry, assignment.task
                # A package that lies outside the entry's folder has no private copy.
                if entry_code(entry.folder, entry.manifest.table(task)) != entry.code[task]:
                    raise EntryError("Its code or files changed while it was scored. Run the command again.")
                assignment.ledger.keep(finished)
                with self._lock:
                    assignment.finished[seed] = finished
                    self._proceed(assignment, jobs)
        self.advance(1)

    def _proceed(self, assignment: Assignment, jobs: dict[int, Job]) -> None:
        doubted = len(assignment.doubted)
        again = assignment.settle_doubts({seed: job.questions for seed, job in jobs.items()})
        self.advance(doubted - len(assignment.doubted) - len(again))
        self._submit(assignment, jobs, again)
        if not assignment.doubted and assignment.finished.keys() >= assignment.to_do.keys():
            self._publish(assignment, _subject(assignment, next(iter(jobs.values()))), "Scored")

    def _publish(self, assignment: Assignment, subject: Subject, verb: str) -> None:
        version = assignment.ledger.version
        subject = replace(
            subject,
            entry=version.entry,
            entry_code=version.code,
            dataset=subject.dataset.model_copy(update=dict(assignment.benchmark.source.info)),
            baselines_left_out=assignment.baselines_left_out,
        )
        assignment.result = assignment.ledger.publish(subject, assignment.finished)
        score = assignment.result.sheet.scores[subject.headline]
        say(f"{verb} {assignment}" + (f": {subject.headline} {100 * score.mean:.1f}" if score else ""))
        say_prompt_cost(assignment.result.sheet)

    @contextmanager
    def _failing(self, *assignments: Assignment) -> Iterator[None]:
        """A fault that a user can mend fails these assignments alone."""
        try:
            yield
        except StoppedError, OutOfTokensError:
            raise
        except TagboardError as error:
            new = [assignment for assignment in assignments if str(assignment) not in self.failures]
            for assignment in new:
                self.failures[str(assignment)] = str(error)
                assignment.result = None
            if new:
                say(f"Failed: {', '.join(map(str, new))}: {error}")


def say_prompt_cost(sheet: Factsheet) -> None:
    for name, cost in sheet.cost.language_models.items():
        say(f"  {sheet.entry.language_models[name].model}, a run with nothing cached: {cost.in_words()}")
    if sheet.provenance.not_reproducible:
        say(f"  {sheet.provenance.not_reproducible}")


def _encoding_order(assignment: Assignment) -> bool:
    """A pass for token states also gives the embeddings, so entries that need only those come last."""
    encoders = assignment.entry.manifest.encoders.values()
    return bool(encoders) and not any(each.token_states for each in encoders)


def _subject(assignment: Assignment, job: Job) -> Subject:
    launch, limits = job.launch, job.launch.options.limits
    origin = provenance(
        "", device=launch.spec.device, threads=launch.options.threads, encoders=launch.features.encoder_uses()
    )
    budget = Budget(seconds=limits.seconds, memory_bytes=limits.memory_bytes)
    return Subject.on(assignment.benchmark, assignment.scope, assignment.entry.manifest, budget, origin)
