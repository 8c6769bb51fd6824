"""Factsheets on disk: <out>/<entry>/<dataset>/<task>[.<setting>].json, with the outcomes beside it."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray
from pydantic import ValidationError

from tagboard.errors import TagboardError
from tagboard.files import write_atomically
from tagboard.measures import MEASURES
from tagboard.measures.measure import FinishedRun, Subject, measured
from tagboard.results.assembly import assemble, derive
from tagboard.results.migration import ORIGINAL_MEASURES, upgraded
from tagboard.results.outcomes import from_parquet, to_parquet
from tagboard.schema.base import explain
from tagboard.schema.factsheet import Factsheet, Outcomes
from tagboard.schema.json_schemas import check_schema
from tagboard.schema.versions import SCHEMA_VERSION, STANDARD, TASKS
from tagboard.settings import find_setting
from tagboard.settings.benchmark import label

_FILE_NAME = re.compile(rf"({'|'.join(TASKS)})(\.[a-z0-9-]+(\.sample-\d+)?)?\.json")
MAX_FACTSHEET_BYTES = 16 * 2**20
_REMEDY = "Score the entry again; factsheets are not to be edited."
_OTHER_RELEASE = "Use the release that wrote it, or score the entry again."


@dataclass(frozen=True, eq=False)
class Result:
    """A factsheet with its outcomes."""

    sheet: Factsheet
    path: Path
    finished: Sequence[FinishedRun]

    def outcomes(self, metric: str) -> list[NDArray]:
        """Per-query values, an array per run that took the metric. The order of queries is the same for every entry."""
        taken = (measured(each.outcomes, metric) for each in self.finished if metric in each.run.metrics)
        return [values for values in taken if values is not None]


def factsheet_path(
    out: Path, entry: str, dataset: str, task: str, setting: str = STANDARD, sample: int | None = None
) -> Path:
    return out / entry / dataset / f"{task}{label(setting, sample, '.')}.json"


def path_of(sheet: Factsheet, out: Path) -> Path:
    return factsheet_path(out, sheet.entry.name, sheet.dataset.name, sheet.task, sheet.setting, sheet.sample)


def files_of(path: Path) -> list[Path]:
    """A factsheet, whether it can be read or not, and the outcomes beside it."""
    return [path, *path.parent.glob(f"{path.stem}.{'[0-9a-f]' * 8}.parquet")]


def is_published(path: Path) -> bool:
    return path.resolve().parts[-5:-3] == ("leaderboard", "results")


def find_factsheets(folders: Iterable[Path]) -> list[Path]:
    """In the order of the folders. A factsheet's own path will do for a folder."""
    found = []
    for folder in map(Path, folders):
        if not folder.exists():
            raise TagboardError(f"{folder} does not exist. Give a folder that `tagboard run --out` wrote to.")
        found += [folder] if folder.is_file() else sorted(_walk(folder))
    return found


def _walk(folder: Path) -> Iterable[Path]:
    for parent, children, files in os.walk(folder):
        children[:] = [child for child in children if not child.startswith(".")]
        yield from (Path(parent, name) for name in files if _FILE_NAME.fullmatch(name))


def make_factsheet(subject: Subject, finished: Sequence[FinishedRun]) -> tuple[Factsheet, bytes]:
    """A factsheet that fits the schema, and the content of its outcomes file."""
    content = to_parquet(finished)
    digest = hashlib.sha256(content).hexdigest()
    stem = subject.setting.task.name + label(subject.setting.name, subject.sample, ".")
    sheet = assemble(subject, finished, Outcomes(file=f"{stem}.{digest[:8]}.parquet", sha256=digest))
    check_schema("factsheet", sheet.model_dump(mode="json"), f"The factsheet of {subject.entry.name}")
    return sheet, content


def write_result(out: Path, subject: Subject, finished: Sequence[FinishedRun]) -> Result:
    """It replaces whatever is there. `Ledger.publish` is the way that loses nothing."""
    sheet, content = make_factsheet(subject, finished)
    path = path_of(sheet, out)
    # Outcomes go first, under a new name, so that a crash at any point leaves a factsheet with its own.
    write_atomically(path.with_name(sheet.outcomes.file), content)
    write_atomically(path, sheet.model_dump_json(indent=1) + "\n")
    for earlier in files_of(path)[1:]:
        if earlier.name != sheet.outcomes.file:
            earlier.unlink(missing_ok=True)
    return Result(sheet, path, finished)


def read_result(path: Path) -> Result:
    """Refuses a factsheet that breaks the schema, or that says anything that its runs and outcomes do not."""
    sheet = peek(path)
    outcomes_path = path.with_name(sheet.outcomes.file)
    if not outcomes_path.is_file():
        raise TagboardError(f"{path} lacks its outcomes, {sheet.outcomes.file}. Keep the two files together.")
    content = outcomes_path.read_bytes()
    if hashlib.sha256(content).hexdigest() != sheet.outcomes.sha256:
        raise TagboardError(f"{path}: {sheet.outcomes.file} does not have the hash that is recorded. {_REMEDY}")
    try:
        columns = from_parquet(content)[0]
        if [run.seed for run in sheet.runs] != list(range(len(columns))):
            raise ValueError("the runs are not those of the outcomes")
        finished = [FinishedRun(run, columns[run.seed]) for run in sheet.runs]
        # A measure of another version cannot be derived again, and stands as it is.
        known = [each.key for each in MEASURES if sheet.measure_versions.get(each.key) == each.version]
        figures, reasons = derive(Subject.of(sheet), finished, known)
    except (pa.ArrowException, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise TagboardError(f"{path} does not fit its outcomes ({error!r}). {_REMEDY}") from error
    others = {where: why for where, why in sheet.not_measured.items() if where.partition(".")[0] not in known}
    derived = sheet.model_copy(update=figures | {"not_measured": reasons | others})
    if fault := _disagreement(sheet, derived, known):
        raise TagboardError(f"{path} is inconsistent: {fault}. {_REMEDY}")
    return Result(derived, path, finished)


def peek(path: Path) -> Factsheet:
    """As it is stated, in today's schema. Its figures are not checked."""
    if path.stat().st_size > MAX_FACTSHEET_BYTES:
        raise TagboardError(f"{path} is over {MAX_FACTSHEET_BYTES >> 20} MiB, which no factsheet is.")
    try:
        document = upgraded(json.loads(path.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise TagboardError(f"{path} is not valid JSON: {error}. {_REMEDY}") from error
    except (LookupError, TypeError) as error:
        raise TagboardError(f"{path} is not a valid factsheet ({error!r}). {_REMEDY}") from error
    if isinstance(document, dict):
        _require_known(path, "schema_version", document.get("schema_version", SCHEMA_VERSION), SCHEMA_VERSION)
    try:
        sheet = Factsheet.model_validate(document)
        version = find_setting(sheet.task, sheet.setting).version
    except ValidationError as error:
        raise TagboardError(f"{path} is not a valid factsheet:\n{explain(error)}") from error
    except TagboardError as error:
        raise TagboardError(f"{path}: {error} {_OTHER_RELEASE}") from error
    _require_known(path, "protocol_version", max(sheet.protocol_version, version), version)
    return sheet


def _require_known(path: Path, key: str, stated: object, known: int) -> None:
    if stated != known:
        raise TagboardError(f"{path} has {key} {stated!r}, and this Tagboard has {known}. {_OTHER_RELEASE}")


def _disagreement(sheet: Factsheet, derived: Factsheet, measures: list[str]) -> str | None:
    """Only what the factsheet states is compared, so a figure that a later release adds invalidates nothing."""
    if sheet.split.digest != sheet.runs[0].split_digest:
        return "split.digest is not that of the first run"
    if sheet.provenance.sandboxed != all(run.sandboxed for run in sheet.runs):
        return "provenance.sandboxed is not what the runs say"
    if sheet.headline not in sheet.scores or not set(ORIGINAL_MEASURES) <= sheet.measure_versions.keys():
        return "it lacks its headline metric, or a measure's version"
    stated = sheet.model_dump(include=set(measures), exclude_unset=True)
    expected = derived.model_dump(include=set(measures))
    unstated = {
        f"{key}.{part}" for key in stated for part in expected[key] or () if part not in (stated[key] or expected[key])
    }
    if sheet.not_measured.keys() != derived.not_measured.keys() - unstated:
        return "not_measured does not list exactly what is null"
    return _first_difference(stated, expected, "")


def _first_difference(stated: Any, derived: Any, where: str) -> str | None:
    """Compares figures alone, within rounding, so that a later release may reword a reason."""
    if isinstance(stated, dict) and isinstance(derived, dict) and stated.keys() <= derived.keys():
        parts = [(stated[key], derived[key], f"{where}.{key}") for key in stated]
    elif isinstance(stated, list | tuple) and isinstance(derived, list | tuple) and len(stated) == len(derived):
        parts = [(*both, f"{where}.{place}") for place, both in enumerate(zip(stated, derived, strict=True))]
    else:
        is_prose = where.startswith((".fairness.left_out.", ".consistency.method"))
        is_close = type(stated) is type(derived) is float and math.isclose(stated, derived, rel_tol=1e-9, abs_tol=1e-12)
        if is_prose or is_close or stated == derived:
            return None
        return f"{where[1:]} is {str(stated)[:80]}, but its runs and outcomes give {str(derived)[:80]}"
    return next(filter(None, (_first_difference(*part) for part in parts)), None)
