"""From a user's two tables to a dataset, and an account of what became of their rows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.assemble import RowError, Tally, assemble, joined_texts
from tagboard.data.dataset import Dataset
from tagboard.data.importing.columns import Wanted, listed, unused
from tagboard.data.importing.files import open_table
from tagboard.data.importing.labels import checked_labels
from tagboard.data.importing.options import Options
from tagboard.data.importing.table import Table
from tagboard.data.splits import PARTS
from tagboard.errors import TagboardError
from tagboard.schema.dataset import DatasetInfo

type Opener = Callable[[Wanted, pa.ChunkedArray | None], Table]


@dataclass(frozen=True)
class Origin:
    title: str
    """How messages name it: a path, or "the nodes"."""
    open: Opener

    @classmethod
    def file(cls, path: Path, options: Options) -> Origin:
        return cls(str(path), lambda wanted, ids: open_table(path, wanted, options.encoding, ids))


def import_graph(info: DatasetInfo, nodes: Origin, edges: Origin, options: Options) -> tuple[Dataset, list[str]]:
    """The dataset, and the lines of the account."""
    node_rows = _Rows(nodes, Wanted.of("nodes", options), None)
    edge_rows = _Rows(edges, Wanted.of("edges", options), node_rows.columns["id"])
    try:
        if "label" in node_rows.columns:
            node_rows.columns["label"] = checked_labels(node_rows.columns["label"], options)
        dataset, tally = assemble(info, node_rows.columns, edge_rows.columns, drop_unknown=options.drop_unknown)
    except RowError as error:
        raise (node_rows if error.side == "nodes" else edge_rows).located(error) from None
    return dataset, [node_rows.account, edge_rows.account, *_findings(dataset, tally)]


class _Rows:
    """The columns in use, trimmed and without empty rows."""

    def __init__(self, origin: Origin, wanted: Wanted, ids: pa.ChunkedArray | None) -> None:
        self._title = origin.title
        with _naming(origin.title):
            self._table = origin.open(wanted, ids)
            names = self._table.names
            chosen = wanted.choose(names)
            positions = sorted({position for some in chosen.values() for position in some})
            cells = dict(zip(positions, map(pc.utf8_trim_whitespace, self._table.read(positions)), strict=True))
            self._filled = reduce(pc.or_, (pc.not_equal(column, "") for column in cells.values())).to_numpy()
            if not self._filled.any():
                raise TagboardError(f"there are no {wanted.side} below the header.")
        self.columns = {
            role: joined_texts(cells[at] for at in some) if len(some) > 1 else cells[some[0]]
            for role, some in chosen.items()
        }
        for role in self.columns.keys() & {"text", "label", "group"}:  # ids stay as they are
            self.columns[role] = _composed(self.columns[role])
        if not self._filled.all():
            self.columns = {role: column.filter(self._filled) for role, column in self.columns.items()}
        used = {role: " + ".join(names[at] for at in some) for role, some in chosen.items()}
        found = ", ".join(role if name == role else f"{role} from {name}" for role, name in used.items())
        ignored = [f"not used: {listed(others)}"] if (others := unused(names, chosen)) else []
        rows = _count(int(self._filled.sum()), "row")
        self.account = "; ".join([f"{origin.title}: {rows} of {found}", *ignored, *self._table.notes])

    def located(self, error: RowError) -> TagboardError:
        place = self._table.place(int(np.flatnonzero(self._filled)[error.row]))
        if (error.side, error.row) == ("edges", 0) and "no header" in self._table.notes:
            place += " (if that is a header, name its columns with --source-column and --target-column)"
        return TagboardError(f"{self._title}, {place}: {error.fault}")


def _composed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """An accent is one character with its letter, however it was typed: apart, it would split the word."""
    return pc.utf8_normalize(column, "NFC")


@contextmanager
def _naming(title: str) -> Iterator[None]:
    try:
        yield
    except TagboardError as error:
        raise TagboardError(f"{title}: {error}") from None
    except (OSError, pa.ArrowException) as error:
        raise TagboardError(f"{title} cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _findings(dataset: Dataset, tally: Tally) -> Iterator[str]:
    labelled = int((dataset.labels >= 0).sum())
    connected = np.count_nonzero(np.bincount(dataset.edges.ravel()))
    for number, noun, what in (
        (tally.merged_nodes, "row", "merged: the same node again"),
        (tally.merged_edges, "row", "merged: the same edge again, in either direction"),
        (tally.self_loops, "self-loop", "dropped"),
        (tally.unknown_ends, "edge", "dropped for naming an unknown node"),
        (dataset.texts.count(""), "node", "without text"),
        (int(dataset.num_nodes - connected), "node", "without an edge"),
        (dataset.num_nodes - labelled if labelled else 0, "node", "without a label, kept out of every split"),
    ):
        if number:
            yield f"{_count(number, noun)} {what}"
    if labelled:
        yield f"Classes ({len(dataset.class_names):,}): {listed(dataset.class_names)}"
    for kind, parts in (("node", dataset.node_parts), ("edge", dataset.edge_parts)):
        if parts is not None:
            sizes = ", ".join(f"{(parts == at).sum():,} {part}" for at, part in enumerate(PARTS))
            yield f"Its own {kind} split: {sizes}"
    if dataset.node_parts is not None and (aside := labelled - int((dataset.node_parts >= 0).sum())):
        yield f"{_count(aside, 'labelled node')} in no part of that split"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
