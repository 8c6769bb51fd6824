"""Factsheets on disk: <out>/<entry>/<dataset>/<task>.json, with the outcomes beside it."""

import hashlib
import json
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray
from pydantic import ValidationError

from tagboard.errors import TagboardError
from tagboard.files import write_atomically
from tagboard.results.assembly import Subject, assemble
from tagboard.results.outcomes import FinishedRun, from_parquet, measured, to_parquet
from tagboard.schema.base import explain
from tagboard.schema.factsheet import Factsheet, Outcomes
from tagboard.schema.json_schemas import check_schema
from tagboard.schema.versions import PROTOCOL_VERSION, SCHEMA_VERSION, TASKS

MAX_FACTSHEET_BYTES = 16 * 2**20
_REMEDY = "Score the entry again; factsheets are not to be edited."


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


def factsheet_path(out: Path, entry: str, dataset: str, task: str) -> Path:
    return out / entry / dataset / f"{task}.json"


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
        yield from (Path(parent, f"{task}.json") for task in TASKS if f"{task}.json" in files)


def make_factsheet(subject: Subject, finished: Sequence[FinishedRun]) -> tuple[Factsheet, bytes]:
    """A factsheet that fits the schema, and the content of its outcomes file."""
    content = to_parquet(finished)
    digest = hashlib.sha256(content).hexdigest()
    sheet = assemble(subject, finished, Outcomes(file=f"{subject.task}.{digest[:8]}.parquet", sha256=digest))
    check_schema("factsheet", sheet.model_dump(mode="json"), f"The factsheet of {subject.entry.name}")
    return sheet, content


def write_result(out: Path, subject: Subject, finished: Sequence[FinishedRun]) -> Result:
    sheet, content = make_factsheet(subject, finished)
    path = factsheet_path(out, subject.entry.name, subject.dataset.name, subject.task)
    # Outcomes go first, under a new name, so that a crash at any point leaves a factsheet with its own.
    write_atomically(path.with_name(sheet.outcomes.file), content)
    write_atomically(path, sheet.model_dump_json(indent=1) + "\n")
    for earlier in path.parent.glob(f"{subject.task}.{'[0-9a-f]' * 8}.parquet"):
        if earlier.name != sheet.outcomes.file:
            earlier.unlink(missing_ok=True)
    return Result(sheet, path, finished)


def read_result(path: Path) -> Result:
    """Refuses a factsheet that breaks the schema, or that says anything that its runs and outcomes do not."""
    sheet = _parse(path)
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
        expected = assemble(Subject.of(sheet), finished, sheet.outcomes)
    except (pa.ArrowException, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise TagboardError(f"{path} does not fit its outcomes ({error!r}). {_REMEDY}") from error
    if fault := _disagreement(sheet, expected):
        raise TagboardError(f"{path} is inconsistent: {fault}. {_REMEDY}")
    return Result(sheet, path, finished)


def _parse(path: Path) -> Factsheet:
    if path.stat().st_size > MAX_FACTSHEET_BYTES:
        raise TagboardError(f"{path} is over {MAX_FACTSHEET_BYTES >> 20} MiB, which no factsheet is.")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise TagboardError(f"{path} is not valid JSON: {error}. {_REMEDY}") from error
    for key, known in (("schema_version", SCHEMA_VERSION), ("protocol_version", PROTOCOL_VERSION)):
        if isinstance(document, dict) and document.get(key, known) != known:
            raise TagboardError(
                f"{path} has {key} {document[key]!r}, and this Tagboard has {known}. "
                "Use the release that wrote it, or score the entry again."
            )
    try:
        return Factsheet.model_validate(document)
    except ValidationError as error:
        raise TagboardError(f"{path} is not a valid factsheet:\n{explain(error)}") from error


def _disagreement(sheet: Factsheet, expected: Factsheet) -> str | None:
    if sheet.split.digest != sheet.runs[0].split_digest:
        return "split.digest is not that of the first run"
    if sheet.provenance.sandboxed != all(run.sandboxed for run in sheet.runs):
        return "provenance.sandboxed is not what the runs say"
    if sheet.not_measured.keys() != expected.not_measured.keys():
        return "not_measured does not list exactly what is null"
    return None if sheet == expected else _first_difference(sheet.model_dump(), expected.model_dump(), "")


def _first_difference(stated: Any, derived: Any, where: str) -> str | None:
    """Compares figures alone, within rounding, so that a later release may reword a reason."""
    if isinstance(stated, dict) and isinstance(derived, dict) and stated.keys() == derived.keys():
        parts = [(stated[key], derived[key], f"{where}.{key}") for key in stated]
    elif isinstance(stated, list | tuple) and isinstance(derived, list | tuple) and len(stated) == len(derived):
        parts = [(*both, f"{where}.{place}") for place, both in enumerate(zip(stated, derived, strict=True))]
    else:
        is_prose = where.startswith((".not_measured.", ".fairness.left_out.", ".consistency.method"))
        is_close = type(stated) is type(derived) is float and math.isclose(stated, derived, rel_tol=1e-9, abs_tol=1e-12)
        if is_prose or is_close or stated == derived:
            return None
        return f"{where[1:]} is {str(stated)[:80]}, but its runs and outcomes give {str(derived)[:80]}"
    return next(filter(None, (_first_difference(*part) for part in parts)), None)
