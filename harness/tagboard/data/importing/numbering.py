"""Nodes that edges name by position: a line of a file, or a row of a matrix."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.importing.ids import counting, locate
from tagboard.data.importing.nodes import NodeTable
from tagboard.data.importing.options import Options
from tagboard.data.importing.rows import ENDS, Rows
from tagboard.data.importing.table import Column
from tagboard.errors import TagboardError


def number_nodes(tables: list[NodeTable], pairs: list[Rows], options: Options) -> None:
    """Gives nodes the numbers of their rows, from 0 or from 1 as the edges show."""
    if len(tables) > 1:
        raise TagboardError("Nodes that go by the numbers of their rows must be in one file. Join the files.")
    (table,) = tables
    size = len(table.rows)
    filled = int(np.flatnonzero(~table.rows.are_empty).max(initial=-1)) + 1 or size
    unsure = counting(0, size + 1)
    every = [*pairs, *table.links(unsure[:size], unsure)]
    used = np.concatenate(
        [locate(rows[end], unsure) for rows in every for end in (ENDS if rows in pairs else ENDS[1:])]
    )
    first = options.first_id
    if first is None:
        if matrices := [rows.table.matrix for rows in pairs if rows.table.matrix]:
            first = matrices[0][1]
        elif (used == 0).any() or used.max(initial=-1) < 0:
            first = 0
        elif used.max() >= filled:
            first = 1
        else:
            raise TagboardError(
                f"{table.rows.origin.title}: no edge names node 0 or node {filled}, so its {filled:,} rows may be "
                "counted from 0 or from 1. Give --first-id=0 or --first-id=1."
            )
    size = min(size, max(filled, int(used.max(initial=0)) + 1 - first))  # empty lines at the end are no nodes
    table.rows = table.rows.take(np.arange(size))
    table.rows.cells["id"] = counting(first, size)
    table.rows.table.notes.append(f"the ids count the rows from {first}")


def name_matrix_rows(rows: Rows, ids: Column | None) -> None:
    """A matrix has no ids. Its rows are the nodes by id if the ids count them, else as they are listed."""
    if rows.table.matrix is None:
        return
    size, first = rows.table.matrix
    if ids is None:
        rows.table.lone_nodes = counting(first, size)
        return
    if len(ids) != size:
        return
    names = next(
        (names for names in (counting(first, size), counting(1 - first, size)) if (locate(names, ids) >= 0).all()), ids
    )
    rows.cells |= {end: names.take(pc.subtract(rows[end].cast(pa.int64()), first)) for end in ENDS}
    rows.table.notes.append(
        f"its first row is node {names[0].as_py()!r}" + ", and so on down the node table" * (names is ids)
    )
