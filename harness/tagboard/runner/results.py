"""The finished runs of one entry, dataset and task in a results folder.

A run waits under <out>/.pending until all of its command's runs are in; then they join those of the factsheet.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
from filelock import FileLock

from tagboard.errors import TagboardError
from tagboard.files import digest_of, write_atomically
from tagboard.protocol.scope import Scope
from tagboard.results.assembly import Subject
from tagboard.results.factsheets import Result, factsheet_path, read_result, write_result
from tagboard.results.outcomes import FinishedRun, from_parquet, to_parquet
from tagboard.runner.provenance import reproducing_command
from tagboard.schema.factsheet import Factsheet, Run, ScoredEntry
from tagboard.schema.versions import PROTOCOL_VERSION, Task


@dataclass(frozen=True)
class Ledger:
    out: Path
    entry: ScoredEntry
    dataset: str
    dataset_digest: str
    task: Task

    def result(self) -> Result | None:
        """The factsheet that is there, if it is sound and is of this very entry and data."""
        with suppress(FileNotFoundError, TagboardError):
            result = read_result(factsheet_path(self.out, self.entry.name, self.dataset, self.task))
            if self._is_mine(result.sheet):
                return result
        return None

    def pending(self) -> dict[int, FinishedRun]:
        runs: dict[int, FinishedRun] = {}
        for file in sorted(self._pending.glob("[0-9]*.parquet")):
            # Another command may have just taken it; a damaged one is run again.
            with suppress(FileNotFoundError, pa.ArrowException, ValueError, LookupError):
                columns, note = from_parquet(file.read_bytes())
                run = Run.model_validate_json(note)
                _keep_wider(runs, FinishedRun(run, columns[run.seed]))
        return runs

    def keep(self, finished: FinishedRun) -> None:
        note = finished.run.model_dump_json()
        with self._lock():
            file = self._pending / f"{finished.run.seed}-{digest_of([note])[:8]}.parquet"
            write_atomically(file, to_parquet([finished], note))

    def publish(self, subject: Subject, finished: dict[int, FinishedRun]) -> Result:
        """Writes the factsheet. What another command has measured meanwhile is kept."""
        with self._lock():
            current = self.result()
            runs = dict(enumerate(current.finished)) if current else {}
            for each in finished.values():
                _keep_wider(runs, each)
            ordered = [runs[seed] for seed in range(len(runs))]
            records = [each.run for each in ordered]
            changes = {
                "sandboxed": all(run.sandboxed for run in records),
                "command": reproducing_command(self.entry.name, self.dataset, self.task, records),
            }
            result = write_result(
                self.out, replace(subject, provenance=subject.provenance.model_copy(update=changes)), ordered
            )
            if all(
                seed in runs and Scope.of(runs[seed].run).covers(Scope.of(each.run))
                for seed, each in self.pending().items()
            ):
                shutil.rmtree(self._pending, ignore_errors=True)
        return result

    def _is_mine(self, sheet: Factsheet) -> bool:
        return (
            sheet.entry.digest == self.entry.digest
            and sheet.dataset.digest == self.dataset_digest
            and not sheet.provenance.in_process
        )

    @property
    def _pending(self) -> Path:
        key = digest_of([self.entry.digest, self.dataset_digest, str(PROTOCOL_VERSION)])[:16]
        return self.out / ".pending" / f"{self.entry.name}.{self.dataset}.{self.task}.{key}"

    def _lock(self) -> FileLock:
        return FileLock(self.out / ".pending" / "lock")


def _keep_wider(runs: dict[int, FinishedRun], new: FinishedRun) -> None:
    """The new run takes its seed's place unless the one there, from the same code, measured more."""
    old = runs.get(new.run.seed)
    if old is None or old.run.code_digest != new.run.code_digest or Scope.of(new.run).covers(Scope.of(old.run)):
        runs[new.run.seed] = new
