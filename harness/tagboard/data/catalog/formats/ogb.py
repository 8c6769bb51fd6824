"""The archives of the Open Graph Benchmark, read without unpacking them."""

import gzip
import io
from collections.abc import Iterable, Mapping
from typing import IO, Any
from zipfile import ZipFile

import numpy as np

from tagboard.data.assemble import as_list
from tagboard.data.catalog.formats.tables import read_columns
from tagboard.data.splits import PARTS


def keyed_fields(lines: Iterable[bytes], rows: Mapping[str, int], size: int, width: int) -> list[list[str]]:
    """Streams lines of a key and `width` fields, and keeps those of known keys. Quotes mean nothing here."""
    columns = [[""] * size for _ in range(width)]
    for line in lines:
        key, *fields = line.decode(errors="replace").split("\t", width)
        if (row := rows.get(key)) is not None:
            for column, field in zip(columns, fields, strict=False):
                column[row] = field
    return columns


def member(archive: ZipFile, name: str) -> IO[bytes]:
    """Whatever the archive's top folder is called."""
    paths = [path for path in archive.namelist() if f"/{path}".endswith(f"/{name}")]
    return archive.open(paths[0] if paths else name)


def table(archive: ZipFile, name: str) -> io.BufferedIOBase:
    return gzip.GzipFile(fileobj=member(archive, f"{name}.csv.gz"))


def integers(archive: ZipFile, name: str) -> Any:
    return np.loadtxt(table(archive, name), np.int64, delimiter=",", ndmin=2)


def categories(archive: ZipFile) -> dict[int, str]:
    mapping = table(archive, "mapping/labelidx2arxivcategeory")  # so spelt
    labels, codes = map(as_list, read_columns(mapping, ["label idx", "arxiv category"]))
    return dict(zip(map(int, labels), codes, strict=True))


def node_parts(archive: ZipFile, size: int) -> Any:
    parts = np.full(size, "", object)
    for part in PARTS:
        parts[integers(archive, f"split/time/{part}")[:, 0]] = part
    return parts
