"""`tagboard score`: a factsheet from answers that Tagboard did not see being made."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tagboard.errors import TagboardError
from tagboard.files import digest_of
from tagboard.measures.measure import FinishedRun, Subject
from tagboard.measures.scope import Scope
from tagboard.measures.scores import judged
from tagboard.prediction.answers import answers_file, read_answers
from tagboard.prediction.questions import RECORD, QuestionsRecord, run_folder
from tagboard.progress import say
from tagboard.results.factsheets import Result
from tagboard.results.identity import Version
from tagboard.results.ledger import Ledger
from tagboard.results.scoring_code import scoring_code
from tagboard.runner.provenance import provenance
from tagboard.schema.base import explain
from tagboard.schema.entries import entry_folders
from tagboard.schema.factsheet import Budget, Run, ScoredEntry
from tagboard.settings import find_setting
from tagboard.settings.benchmark import Benchmark, Source


def score_answers(folder: Path, described: dict[str, Any], out: Path) -> Result:
    """`described` holds manifest keys: `name` and `modality`, at least."""
    record = _read_record(folder)
    source, setting = Source(record.dataset), find_setting(record.task, record.setting)
    benchmark, scope = Benchmark(source, setting, record.sample), Scope(1, frozenset(record.metrics))
    entry = _entry(described, record)
    ledger = Ledger(out, Version(entry, None), source.name, source.digest, setting, record.sample)
    ledger.require_writable()
    finished = {}
    for run, path in enumerate(_answered(folder, len(record.split_digests))):
        problem = benchmark.problem(run, scope.metrics).load() if source.digest == record.dataset_digest else None
        if not problem or (problem.split.digest, setting.version) != (
            record.split_digests[run],
            record.protocol_version,
        ):
            raise TagboardError(f"{source.name}, or its split, has changed since {folder} was written. Write it again.")
        outcomes, not_measured = judged(scope.metrics, problem.test.truth, read_answers(path, problem.test.batch, run))
        answered = Run(
            seed=run,
            split_digest=problem.split.digest,
            code_digest=scoring_code(setting, frozenset(), False),
            sandboxed=False,
            device="unknown",
            level=scope.level,
            metrics=record.metrics,
            targets=[],
            fit_seconds=0,
            peak_memory_bytes=None,
            parameters=None,
            not_measured=not_measured,
        )
        finished[run] = FinishedRun(answered, problem.about | outcomes)
    origin = provenance(f"tagboard score FOLDER --name {entry.name}", device="unknown", threads=0, encoders={})
    subject = Subject.on(benchmark, scope, entry, Budget(seconds=None, memory_bytes=None), origin)
    unaudited = origin.model_copy(update={"self_run": True, "hardware": "unknown"})
    return ledger.publish(replace(subject, provenance=unaudited), finished)


def _read_record(folder: Path) -> QuestionsRecord:
    try:
        return QuestionsRecord.model_validate_json((folder / RECORD).read_bytes())
    except FileNotFoundError as error:
        raise TagboardError(f"{folder} has no {RECORD}. Give a folder that `tagboard questions` wrote.") from error
    except ValidationError as error:
        raise TagboardError(f"{folder / RECORD} is damaged:\n{explain(error)}") from error


def _answered(folder: Path, runs: int) -> list[Path]:
    """The first runs will do, but not a choice among them."""
    paths = [answers_file(run_folder(folder, run)) for run in range(runs)]
    count = paths.index(None) if None in paths else runs
    if not count or any(paths[count:]):
        raise TagboardError(f"{run_folder(folder, count)} has no answers.parquet or answers.csv.")
    if count < runs:
        say(f"Only the first {count} of the {runs} runs have answers.")
    return [path for path in paths if path]


def _entry(described: dict[str, Any], record: QuestionsRecord) -> ScoredEntry:
    name = described["name"]
    if name in entry_folders():
        raise TagboardError(f"'{name}' is the name of an entry that Tagboard can run. Choose another.")
    usual = {
        "title": name,
        "description": "Answers that another program wrote.",
        "authors": ["undeclared"],
        "license": "undeclared",
        "digest": digest_of([name]),
        record.task: {"entry": "outside:answers"},
    }
    if described["modality"] == "fusion":
        usual["ablations"] = {"graph": "gcn", "text": "sbert"}
    try:
        return ScoredEntry.model_validate(usual | {key: value for key, value in described.items() if value})
    except ValidationError as error:
        raise TagboardError(f"That cannot describe a result:\n{explain(error)}") from error
