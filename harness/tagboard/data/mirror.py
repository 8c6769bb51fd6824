"""Writes the open graphs as a mirror holds them, for a hosted board to offer."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from tagboard.data import store
from tagboard.data.catalog import CATALOG
from tagboard.data.catalog.repository_entry import EDGES, LICENSE, NODES, RepositoryEntry
from tagboard.data.dataset import Dataset
from tagboard.data.parquet import node_table, write_table
from tagboard.files import write_atomically
from tagboard.schema.dataset import DatasetInfo

NOTICE = "NOTICE.txt"


@dataclass(frozen=True)
class Mirrored:
    info: DatasetInfo
    files: tuple[Path, ...]
    """Nodes, edges, the licence and the notice of changes."""


def write_mirror(folder: Path) -> list[Mirrored]:
    """Writes each open graph that is stored on this machine to `folder/<dataset>/`. Nothing is downloaded."""
    return [
        _write(entry, folder / name)
        for name, entry in CATALOG.items()
        if isinstance(entry, RepositoryEntry) and store.stored(name) and entry.license_file.is_file()
    ]


def _write(entry: RepositoryEntry, folder: Path) -> Mirrored:
    dataset = store.load(entry.name)
    nodes = node_table(dataset)
    source, target = (nodes["id"].take(ends) for ends in dataset.edges.T)
    write_table(nodes.append_column("time", _times(dataset)), folder / NODES)
    write_table(pa.table({"source": source, "target": target}), folder / EDGES)
    write_atomically(folder / LICENSE, entry.license_file.read_bytes())
    write_atomically(folder / NOTICE, _notice(entry))
    return Mirrored(entry.info, tuple(folder / name for name in (NODES, EDGES, LICENSE, NOTICE)))


def _times(dataset: Dataset) -> pa.Array:
    times = np.full(dataset.num_nodes, np.nan) if dataset.times is None else dataset.times
    if not dataset.times_are_dates:
        return pa.array(times, from_pandas=True)
    return pa.array(np.round(times * 1e6), from_pandas=True).cast(pa.int64()).cast(pa.timestamp("us", "UTC"))


def _notice(entry: RepositoryEntry) -> str:
    """Most of the licences ask that a changed copy says so."""
    info, repository = entry.info, entry.repository
    lines = [
        f"{info.title}, as a graph",
        info.description,
        "",
        f"By: {info.credit}",
        f"From: {repository.urls[0]}, at the commit {repository.commit}",
        f"Licence, of this changed copy too: {info.license}. See {LICENSE}.",
        "",
        "Tagboard changed the work as follows.",
        *(f"- {change}" for change in info.repairs),
    ]
    return "\n".join(lines) + "\n"
