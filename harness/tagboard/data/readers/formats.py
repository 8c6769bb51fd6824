"""The file formats that several sources share."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from pyarrow import csv

Columns = dict[str, Any]
Tables = tuple[Columns, Columns]
"""Nodes and edges."""


def read_columns(
    file: Path | IO[bytes], names: Sequence[str], *, header: bool = True, separator: str = ","
) -> list[pa.ChunkedArray]:
    """Streams a table and keeps only the named columns, as strings."""
    reader = csv.open_csv(
        file,
        csv.ReadOptions(block_size=2**24, column_names=None if header else names),
        csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        csv.ConvertOptions(include_columns=names, column_types=dict.fromkeys(names, pa.large_string())),
    )
    return reader.read_all().columns


def edge_list(file: Path | IO[bytes], *, header: bool = False, separator: str = ",") -> Columns:
    names = ("source", "target")
    return dict(zip(names, read_columns(file, names, header=header, separator=separator), strict=True))


def lines(path: Path) -> list[str]:
    """Not `splitlines`, which also breaks at the control characters that these texts hold."""
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
