"""Opens a user's file. Its content tells the format, whatever its name."""

import bz2
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tagboard.data.export import METADATA_KEY
from tagboard.data.importing.delimited import delimited_table
from tagboard.data.importing.graphs import graph_format, graph_table, read_graph, read_matrix
from tagboard.data.importing.json_rows import JSON_START, json_table
from tagboard.data.importing.layout import Request, Sample
from tagboard.data.importing.lines import lines_table
from tagboard.data.importing.table import Table, arrow_reader, typed_table
from tagboard.errors import TagboardError

MAX_BYTES = 4 * 2**30
_CHUNK = 2**22
_UNCOUNTED_BYTES = 2**26
_PACKED: dict[bytes, Callable[..., Any]] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}


class File:
    """Keeps a graph that it has read, since its nodes and its edges are asked for in turn."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._graph: Any = None

    def __call__(self, request: Request) -> Table | NDArray:
        if self._graph is not None:
            return graph_table(self._graph, request.side)
        data = _unpacked(self._path)
        if data.startswith(b"PAR1"):
            return _parquet_table(data)
        if data.startswith(b"ARROW1"):
            table = pa.ipc.open_file(arrow_reader(data)).read_all()
            return typed_table(table.column_names, table.column)
        if data.startswith(b"\x93NUMPY"):
            return _array(data)
        if data[:14].lower() == b"%%matrixmarket" or (data.startswith(b"PK") and b"format.npy" in data[-1000:]):
            return read_matrix(data)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise TagboardError("this is a workbook or a zip archive. Save it as CSV in UTF-8, or unpack it.")
        if (form := graph_format(data)) not in ("GraphML", "GEXF"):  # XML names its own encoding
            data = _as_utf8(data, request.options.encoding)
        if form := form or graph_format(data):
            self._graph = read_graph(data, form)
            return self(request)
        if JSON_START.match(data):
            return json_table(data, request)
        if re.match(rb"#.*\n# GMT ", data):  # networkx leaves out the space in its first comment
            data = b"# " + data[1:]
        sample = Sample(data, request)
        return lines_table(data, sample) or delimited_table(data, sample.layout())


def _unpacked(path: Path) -> bytes:
    _check_size(path.stat().st_size)
    data = path.read_bytes() if not path.is_file() else None  # a pipe can be read only once
    with path.open("rb") if data is None else io.BytesIO(data) as file:
        start = file.read(8)
        file.seek(0)
        if not (unpack := next((unpack for mark, unpack in _PACKED.items() if re.match(mark, start)), None)):
            return file.read()
        try:
            stream = unpack(file)
            if len(data := stream.read(_UNCOUNTED_BYTES)) < _UNCOUNTED_BYTES:
                _check_size(len(data))
                return data
            size = len(data)
            while chunk := stream.read(_CHUNK):  # counted first, so that too large a file takes no memory
                _check_size(size := size + len(chunk))
            stream.seek(0)
            return stream.read(size)
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise TagboardError(f"the packed file is damaged or cut short ({error}). Copy it again.") from error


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


def _array(data: bytes) -> NDArray:
    try:
        return np.load(io.BytesIO(data), allow_pickle=False)
    except ValueError as error:
        raise TagboardError(f"NumPy cannot read this array ({error}). Save plain numbers or strings.") from error


def _parquet_table(data: bytes) -> Table:
    file = pq.ParquetFile(arrow_reader(data))
    _check_size(sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups)))
    schema = file.schema_arrow
    columns: list[tuple[str, Callable[[], Any]]] = [
        (re.sub(r"^__index_level_\d+__$", "", name), lambda name=name: file.read([name]).column(0))  # type: ignore[misc]
        for name in schema.names
    ]
    # pandas keeps an index of evenly spaced numbers out of the columns.
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] not in schema.names:
            numbers = range(index["start"], index["stop"], index["step"])
            if (index["name"] or numbers != range(len(numbers))) and len(numbers) == file.metadata.num_rows:
                columns.append((str(index["name"] or ""), numbers.__iter__))
    exported = json.loads(recorded) if (recorded := (schema.metadata or {}).get(METADATA_KEY)) else None
    return typed_table([name for name, _ in columns], lambda at: columns[at][1](), exported=exported)
