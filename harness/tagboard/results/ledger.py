"""The finished runs of one entry on one benchmark, in a results folder.

A run waits under <out>/.pending until all of its command's runs are in; then they join those of the factsheet.
Measurements that a new factsheet does not supersede move to <out>/.replaced.
"""

import shlex
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
from filelock import FileLock

from tagboard.errors import TagboardError
from tagboard.files import digest_of, write_atomically
from tagboard.measures import MEASURES
from tagboard.measures.measure import FinishedRun, Subject
from tagboard.measures.metrics import usual_metrics
from tagboard.measures.scope import Scope
from tagboard.paths import bundled
from tagboard.progress import say
from tagboard.results.factsheets import Result, factsheet_path, files_of, peek, read_result, write_result
from tagboard.results.identity import Version
from tagboard.results.outcomes import from_parquet, to_parquet
from tagboard.schema.factsheet import Factsheet, Run
from tagboard.schema.versions import STANDARD
from tagboard.settings.setting import Setting


@dataclass(frozen=True)
class Ledger:
    out: Path
    version: Version
    dataset: str
    dataset_digest: str
    setting: Setting
    sample: int | None = None

    @property
    def path(self) -> Path:
        setting = self.setting
        return factsheet_path(
            self.out, self.version.entry.name, self.dataset, setting.task.name, setting.name, self.sample
        )

    @property
    def identity(self) -> str:
        """Two ledgers with the same one get the same scores."""
        entry = self.version.identity(self.setting.task.name, self.dataset, self.setting.name)
        return digest_of(map(str, (entry, self.dataset_digest, self.setting, self.setting.version, self.sample)))

    def require_writable(self) -> None:
        """Before any work, and without leaving anything behind."""
        for target in (self.path, self._pending):
            folder = next(each for each in target.absolute().parents if each.exists())
            try:
                tempfile.TemporaryFile(dir=folder).close()
            except OSError as error:
                raise TagboardError(
                    f"Results cannot be written to {folder} ({error.strerror}). Give --out another folder."
                ) from error

    def result(self) -> Result | None:
        """The factsheet that is there, if it is sound and has this identity."""
        return self._read(self.path)

    def alike(self) -> Iterator[Result]:
        """Results with this identity under other names, and among the published ones."""
        for folder in (self.out, bundled("leaderboard/results")):
            for path in sorted(folder.glob(f"[!.]*/{self.dataset}/{self.path.name}")):
                if path.resolve() != self.path.resolve() and (result := self._read(path)):
                    yield result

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
            changes: dict[str, object] = {"sandboxed": all(run.sandboxed for run in records)}
            if self.version.code:
                changes |= {"command": self._command(records), "device": records[0].device}
            if self.path.exists() and not (current and _supersedes(subject, records, current.sheet)):
                self._set_aside()
            result = write_result(
                self.out, replace(subject, provenance=subject.provenance.model_copy(update=changes)), ordered
            )
            if all(
                seed in runs and Scope.of(runs[seed].run).covers(Scope.of(each.run))
                for seed, each in self.pending().items()
            ):
                shutil.rmtree(self._pending, ignore_errors=True)
        return result

    def _read(self, path: Path) -> Result | None:
        with suppress(FileNotFoundError, TagboardError):
            if self._is_mine(peek(path)):
                return read_result(path)
        return None

    def _is_mine(self, sheet: Factsheet) -> bool:
        return (
            self.version.code is not None
            and not (sheet.provenance.in_process or sheet.provenance.self_run)
            and (sheet.dataset.digest, sheet.protocol_version) == (self.dataset_digest, self.setting.version)
            and (sheet.task, sheet.setting, sheet.sample) == (self.setting.task.name, self.setting.name, self.sample)
            and all(sheet.measure_versions.get(each.key, each.version) == each.version for each in MEASURES)
            and self.version.scored(sheet)
        )

    def _set_aside(self) -> None:
        """Copies, so that a crash leaves the old factsheet in its place."""
        (self.out / ".replaced").mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}-", dir=self.out / ".replaced"))
        for file in files_of(self.path):
            write_atomically(folder / file.relative_to(self.out), file.read_bytes())
        say(f"{self.path} held other measurements. They are kept in {folder}, which `tagboard report` can read.")

    def _command(self, runs: Sequence[Run]) -> str:
        first, setting = runs[0], self.setting  # every command includes run 0, so its scope is the widest
        words = ["tagboard", "run", self.version.entry.name, "-d", self.dataset, "--task", setting.task.name]
        words += ["--setting", setting.name] * (setting.name != STANDARD)
        words += ["--sample", str(self.sample)] * bool(self.sample)
        words += ["--level", str(first.level), "--runs", str(len(runs))]
        words += [word for target in first.targets for word in ("--transfer-to", target)]
        words += ["--metrics", ",".join(first.metrics)] * (set(first.metrics) != set(usual_metrics(setting.truth)))
        words += [word for label in self.version.entry.endpoints for word in ("--endpoint", f"{label}=URL")]
        words += ["--device", first.device] * (first.device != "cpu")
        return shlex.join(words + ["--sandbox"] * all(run.sandboxed for run in runs))

    @property
    def _pending(self) -> Path:
        name = f"{self.version.entry.name[:80]}.{self.dataset}.{self.setting.task.name}.{self.identity[:16]}"
        return self.out / ".pending" / name

    def _lock(self) -> FileLock:
        return FileLock(self.out / ".pending" / "lock")


def _keep_wider(runs: dict[int, FinishedRun], new: FinishedRun) -> None:
    """The new run takes its seed's place unless the one there, from the same code, measured more."""
    old = runs.get(new.run.seed)
    if old is None or old.run.code_digest != new.run.code_digest or Scope.of(new.run).covers(Scope.of(old.run)):
        runs[new.run.seed] = new


def _supersedes(subject: Subject, runs: Sequence[Run], old: Factsheet) -> bool:
    """Whether the runs measured at least as much, in the same precision."""
    return subject.provenance.encoders == old.provenance.encoders and all(
        Scope.of(run).covers(Scope.of(earlier))
        and run.device == earlier.device
        and all(each.source == run.language_models[name].source for name, each in earlier.language_models.items())
        and earlier.training_precision in (None, run.training_precision)
        and all(run.transfer[name].dataset_digest == each.dataset_digest for name, each in earlier.transfer.items())
        for run, earlier in zip(runs, old.runs, strict=False)
    )
