"""Opens a user's file as a table. Its content tells the format, whatever its name."""

import gzip
import io
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tagboard.data.importing.columns import Wanted, plain
from tagboard.data.importing.delimited import delimited_table
from tagboard.data.importing.table import Table, typed_table
from tagboard.errors import TagboardError

MAX_BYTES = 4 * 2**30
_CHUNK = 2**22
_JSON_START = re.compile(rb'(\s*+(#|//).*+)*+\s*+(\[\s*)?\{\s*["}]')
_MAX_KEYS = 10_000
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)  # ids stay as written


def open_table(path: Path, wanted: Wanted, encoding: str, ids: pa.ChunkedArray | None = None) -> Table:
    """`ids` are the nodes', by which an edge list without a header is recognised."""
    data = _unpacked(path)
    if data.startswith(b"PAR1"):
        return _parquet_table(data)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise TagboardError("this is a workbook or a zip archive. Save it as CSV in UTF-8, or unpack it.")
    data = _as_utf8(data, encoding)
    if _JSON_START.match(data):
        return _json_table(data)
    return delimited_table(data, wanted, ids)


def _unpacked(path: Path) -> bytes:
    _check_size(path.stat().st_size)
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        data = io.BytesIO()
        try:
            while chunk := stream.read(_CHUNK):
                _check_size(data.tell() + len(chunk))
                data.write(chunk)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise TagboardError(f"the gzip file is damaged or cut short ({error}). Copy it again.") from error
    return data.getvalue()


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TagboardError(
            f"the file holds more than the limit of {MAX_BYTES / 2**30:g} GiB. "
            "Leave out the columns that are not needed, or shorten the texts."
        )


def _as_utf8(data: bytes, encoding: str) -> bytes:
    """With `\\n` for every line end, inside quotes too, and without a byte-order mark."""
    result = io.BytesIO()
    advice = "Name its encoding with --encoding (cp1252 or utf-16, say), or save it as UTF-8."
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding)
        chunk = text.read(_CHUNK).removeprefix("\ufeff")
        if "\0" in chunk[:4]:
            raise TagboardError(f"the file is not {encoding.upper()} text: it starts with zero bytes. {advice}")
        while chunk:
            result.write(chunk.encode())
            chunk = text.read(_CHUNK)
    except LookupError as error:
        raise TagboardError(f"--encoding names {encoding!r}, which is no text encoding that Python knows.") from error
    except UnicodeError as error:
        raise TagboardError(
            f"the file is not {encoding.upper()} text ({getattr(error, 'reason', error)}). {advice}"
        ) from error
    return result.getvalue()


def _parquet_table(data: bytes) -> Table:
    def column(position: int) -> pa.ChunkedArray:
        return file.read([names[position]]).column(0)

    file = pq.ParquetFile(pa.BufferReader(data))
    names = file.schema_arrow.names
    metadata = file.metadata
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    _check_size(sum(group.total_byte_size for group in groups))
    return typed_table(names, column, lambda row: f"row {row + 1}")


def _json_table(data: bytes) -> Table:
    names: dict[str, str] = {}
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    by_key: dict[str, list[Any]] = {}
    places = []
    is_array = re.match(rb"\s*\[", data) is not None
    unit = "record" if is_array else "line"
    for row, (place, record) in enumerate(_array_records(data) if is_array else _line_records(data)):
        if not isinstance(record, dict):
            raise TagboardError(f"{unit} {place} is not a JSON object.")
        places.append(place)
        for key, value in record.items():
            if (column := by_key.get(key)) is None:
                column = by_key[key] = columns[names.setdefault(plain(key), key)]
            if len(column) != row:
                if len(column) > row:
                    raise TagboardError(f"{unit} {place} has the key {key!r} in two spellings. Keep one.")
                column.extend([None] * (row - len(column)))
            column.append([] if isinstance(value, list | dict) else value)  # an embedding is not worth keeping
        if len(columns) > _MAX_KEYS:
            raise TagboardError(f"there are over {_MAX_KEYS:,} different keys. Write one JSON object per row.")
    values = list(columns.values())
    return typed_table(
        list(columns),
        lambda at: values[at] + [None] * (len(places) - len(values[at])),
        lambda row: f"{unit} {places[row]}",
    )


def _line_records(data: bytes) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(io.BytesIO(data), 1):
        if not line.isspace() and not line.startswith((b"#", b"//")):
            yield number, _parsed(line.rstrip(), number)


def _array_records(data: bytes) -> Iterator[tuple[int, Any]]:
    return enumerate(_parsed(data, 1), 1)


def _parsed(text: bytes, first_line: int) -> Any:
    try:
        return _JSON.decode(text.decode())
    except json.JSONDecodeError as error:
        raise TagboardError(
            f"line {first_line + error.lineno - 1} is not valid JSON ({error.msg}). Write one object per line."
        ) from error
    except RecursionError as error:
        raise TagboardError(f"line {first_line} is nested too deeply. Write one flat object per line.") from error
