"""One run as a piece of work. This machine and a cluster's workers do it through the same function."""

from dataclasses import dataclass

from tagboard.protocol.examination import Conditions, examine
from tagboard.protocol.features import Features
from tagboard.protocol.questions import Questions
from tagboard.results.outcomes import FinishedRun
from tagboard.runner.process.worker import ModelSpec, WorkerOptions, start_worker
from tagboard.runner.provenance import code_digest


@dataclass(frozen=True)
class Job:
    """Carries paths, not data: whoever performs it shares TAGBOARD_HOME and the entry's folder."""

    spec: ModelSpec
    options: WorkerOptions
    questions: Questions
    features: Features


def perform(job: Job) -> FinishedRun:
    with start_worker(job.spec, job.options) as worker:
        conditions = Conditions(code_digest(), job.options.sandbox, job.spec.device)
        return examine(worker, job.questions, job.features, conditions)
