"""A table of predictions as a CSV or Parquet file."""

import csv
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tagboard.errors import TagboardError
from tagboard.files import replacing
from tagboard.progress import say

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA, _NUMBER = r"^[=+\-@\t\r]", r"^[+-]?\d+(\.\d+)?$"


def require_free(path: Path, columns: Sequence[str], force: bool) -> None:
    """Before any work. Earlier predictions may be replaced, and no other file."""
    if path.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise TagboardError(f"Cannot tell the format of {path}: end its name in .csv, .tsv or .parquet.")
    if path.exists() and not force and _columns_of(path) != list(columns):
        raise TagboardError(f"{path} holds something other than predictions. Choose another --out, or give --force.")
    folder = next(each for each in path.absolute().parents if each.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise TagboardError(f"Nothing can be written to {folder} ({error.strerror}). Choose another --out.") from error


def write_predictions(table: pa.Table, path: Path) -> None:
    with replacing(path) as draft:
        if path.suffix.lower() not in _SEPARATORS:
            pq.write_table(table, draft)
            return
        safe = pa.table([_as_text(column) for column in table.columns], table.column_names)
        with draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter=_SEPARATORS[path.suffix.lower()], lineterminator="\n")
            writer.writerow(table.column_names)
            for batch in safe.to_batches(2**16):
                writer.writerows(zip(*(column.to_pylist() for column in batch.columns), strict=True))
    if not safe.equals(table):
        say("Cells that a spreadsheet would run as a formula start with an apostrophe. Parquet keeps them as they are.")


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_string(column.type):
        return column
    runs = pc.and_not(pc.match_substring_regex(column, _FORMULA), pc.match_substring_regex(column, _NUMBER))
    return pc.if_else(runs, pc.binary_join_element_wise("'", column, ""), column)


def _columns_of(path: Path) -> list[str] | None:
    try:
        if path.suffix.lower() not in _SEPARATORS:
            return pq.read_schema(path).names
        with path.open(encoding="utf-8") as file:
            return file.readline(1000).rstrip("\n").split(_SEPARATORS[path.suffix.lower()])
    except ValueError, OSError:
        return None
