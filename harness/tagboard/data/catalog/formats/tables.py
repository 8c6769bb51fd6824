"""Delimited tables and edge lists."""

from collections.abc import Sequence
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from tagboard.data.catalog.entry import Columns, Tables


def read_columns(
    file: Path | BufferedIOBase, names: Sequence[str], *, header: bool = True, separator: str = ","
) -> list[pa.ChunkedArray]:
    """Streams a table and keeps only the named columns, as strings."""
    reader = csv.open_csv(
        file,
        csv.ReadOptions(block_size=2**24, column_names=None if header else names),
        csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        csv.ConvertOptions(include_columns=names, column_types=dict.fromkeys(names, pa.large_string())),
    )
    return reader.read_all().columns


def edge_list(file: Path | BufferedIOBase, *, header: bool = False, separator: str = ",") -> Columns:
    names = ("source", "target")
    return dict(zip(names, read_columns(file, names, header=header, separator=separator), strict=True))


def lines(path: Path) -> list[str]:
    """Not `splitlines`, which also breaks at the control characters that these texts hold."""
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def adjacency_lists(ids: Any, neighbours: Sequence[Sequence[int]]) -> Columns:
    sources = np.repeat(np.asarray(ids), [len(others) for others in neighbours])
    return {"source": sources, "target": np.fromiter(chain.from_iterable(neighbours), np.int64)}


def numbered(nodes: Columns, edge_index: Any) -> Tables:
    """For a source whose edges [2, E] name rows of its node table."""
    size, edge_index = len(nodes["text"]), np.asarray(edge_index)
    if edge_index.max() >= size:
        raise ValueError(f"an edge names node {edge_index.max():,}, but there are {size:,} texts")
    return {"id": np.arange(size), **nodes}, {"source": edge_index[0], "target": edge_index[1]}
