"""The Open Graph Benchmark's citation graphs, read straight out of their archives."""

import gzip
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np

from tagboard.data.assemble import as_list, joined_texts
from tagboard.data.readers.arxiv import subject
from tagboard.data.readers.formats import Tables, numbered, read_columns
from tagboard.data.splits import PARTS


def arxiv(graph: Path, texts: Path) -> Tables:
    with ZipFile(graph) as archive:
        rows, papers = map(as_list, read_columns(_table(archive, "mapping/nodeidx2paperid"), ["node idx", "paper id"]))
        with gzip.open(texts) as file:
            fields = _fields(file, dict(zip(papers, map(int, rows), strict=True)), len(rows), 2)
        names = {label: subject(code) for label, code in _categories(archive).items()}
        nodes = {
            "text": joined_texts(fields),
            "label": [names[label] for label in _integers(archive, "raw/node-label")[:, 0]],
            "split": _parts(archive, len(rows)),
        }
        return numbered(nodes, _integers(archive, "raw/edge").T)


def papers100m(graph: Path, texts: Path) -> Tables:
    with ZipFile(graph) as archive, ZipFile(texts) as papers:
        labels = np.load(_member(archive, "raw/node-label.npz"))["node_label"].ravel()
        names = _categories(archive)
        # Unlike ogbn-arxiv's, these files are keyed by node number.
        rows = {str(node): node for node in range(len(labels))}
        fields = (_fields(_member(papers, f"idx_{field}.tsv"), rows, len(rows), 1)[0] for field in ("title", "abs"))
        nodes = {
            "text": joined_texts(fields),
            "label": [names[int(label)] if label >= 0 else "" for label in labels.tolist()],
            "split": _parts(archive, len(labels)),
        }
        return numbered(nodes, np.load(_member(archive, "raw/data.npz"))["edge_index"])


def _fields(lines: Iterable[bytes], rows: Mapping[str, int], size: int, width: int) -> list[list[str]]:
    """Streams lines of a key and `width` fields, and keeps those of known keys. Quotes mean nothing here."""
    columns = [[""] * size for _ in range(width)]
    for line in lines:
        key, *fields = line.decode(errors="replace").split("\t", width)
        if (row := rows.get(key)) is not None:
            for column, field in zip(columns, fields, strict=False):
                column[row] = field
    return columns


def _member(archive: ZipFile, name: str) -> IO[bytes]:
    """Whatever the archive's top folder is called."""
    paths = [path for path in archive.namelist() if f"/{path}".endswith(f"/{name}")]
    return archive.open(paths[0] if paths else name)


def _table(archive: ZipFile, name: str) -> io.BufferedIOBase:
    return gzip.GzipFile(fileobj=_member(archive, f"{name}.csv.gz"))


def _integers(archive: ZipFile, name: str) -> Any:
    return np.loadtxt(_table(archive, name), np.int64, delimiter=",", ndmin=2)


def _categories(archive: ZipFile) -> dict[int, str]:
    table = _table(archive, "mapping/labelidx2arxivcategeory")  # so spelt
    labels, codes = map(as_list, read_columns(table, ["label idx", "arxiv category"]))
    return dict(zip(map(int, labels), codes, strict=True))


def _parts(archive: ZipFile, size: int) -> Any:
    parts = np.full(size, "", object)
    for part in PARTS:
        parts[_integers(archive, f"split/time/{part}")[:, 0]] = part
    return parts
