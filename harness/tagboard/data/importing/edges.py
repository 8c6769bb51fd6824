"""The rows of a table of pairs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.assemble import PART_NAMES
from tagboard.data.importing.columns import Columns
from tagboard.data.importing.ends import check_kinds, choose_ends
from tagboard.data.importing.ids import locate
from tagboard.data.importing.layout import Request
from tagboard.data.importing.lists import BRACKETED, items
from tagboard.data.importing.marks import NO, YES, choose_marks, read_marks
from tagboard.data.importing.rows import Origin, Rows, repeated, single
from tagboard.data.importing.table import Column, Table, all_match, holds_lists, matches, table_of
from tagboard.errors import TagboardError

_SAMPLE = 5_000


def read_pairs(origin: Origin, table: Table, request: Request, *, are_negatives: bool = False) -> Rows:
    """With the roles source and target, and maybe split and edge_label, which is "1" for an edge and "0" for none."""
    with origin.named_in_errors():
        if not table.names or not len(table.column(0)):
            raise TagboardError("there are no edges below the header.")
        columns = Columns(_upright(table), "edges", request.options)
        choose_ends(columns, request.ids)
        if not columns.take("split") and "split" not in columns.chosen:
            names = "|".join(name for names in PART_NAMES.values() for name in names)
            columns.chosen["split"] = [at for at in columns.free if all_match(columns.few_values(at), names)][:1]
        choose_marks(columns, are_negatives=are_negatives)
        rows = _rows(origin, columns, request)
        check_kinds(columns, rows)
        if origin.part:
            _assign_part(rows, origin.part)
        if "edge_label" in rows.cells:
            read_marks(rows)
        return rows


def _upright(table: Table) -> Table:
    """PyG's `edge_index`, saved as text, has two long rows."""
    width = len(table.names)
    if width <= 4 or table.roles:
        return table
    height = len(table.column(0))
    if not table.has_header and height == 2:
        source, target = zip(*(table.column(at).to_pylist() for at in range(width)), strict=True)
        return table_of(
            {"source": source, "target": target},
            place=lambda row: f"column {row + 1}",
            notes=["an edge in each column"],
        )
    if height > 2 and all(matches(table.column(at)[1:], f"{YES}|{NO}").all() for at in range(1, width)):
        raise TagboardError(
            "this is an adjacency matrix. Save it with `scipy.io.mmwrite`, or give a row for each edge."
        )
    return table


def _rows(origin: Origin, columns: Columns, request: Request) -> Rows:
    table, chosen = columns.table, columns.chosen
    if "neighbours" not in chosen and _are_lists(columns, request.ids):
        chosen["neighbours"] = chosen.pop("target")
    cells = {role: single(columns, some[0]) for role, some in chosen.items() if some and role != "neighbours"}
    rows = Rows.of(origin, columns, cells)
    if table.exported is not None:
        return rows
    rows = rows.without(rows.are_empty, "with empty cells")
    if chosen["source"] == [0] or chosen.get("target") == [0]:
        rows = _without_comments(rows, rows["source" if chosen["source"] == [0] else "target"], request.ids)
    if "neighbours" in chosen:
        owners, targets = items(table.column(chosen["neighbours"][0]).take(rows.numbers), request.ids)
        table.lone_nodes, rows = rows["source"], rows.take(owners)
        rows.cells["target"] = targets
    elif table.has_header:
        rows = _without_headers(rows, [table.names[chosen[end][0]] for end in ("source", "target")], request.ids)
    else:
        rows = _without_counts(rows, request.ids)
    if not len(rows):
        raise TagboardError("there are no edges below the header.")
    return rows


def _without_headers(rows: Rows, names: list[str], ids: Column | None) -> Rows:
    """Files that were joined end to end repeat theirs."""
    repeats = pc.and_(pc.equal(rows["source"], names[0]), pc.equal(rows["target"], names[1])).to_numpy()
    if not repeats.any() or (names[0].isdecimal() if ids is None else names[0] in ids.to_pylist()):
        return rows
    return rows.without(repeats, "with the header again")


def _without_counts(rows: Rows, ids: Column | None) -> Rows:
    """Some lists start with their numbers of nodes and edges."""
    if len(rows) <= 10 or rows["target"][0].as_py() != str(len(rows) - 1):
        return rows
    if ids is None:
        ids = pa.chunked_array([*rows["source"][1:].chunks, *rows["target"][1:].chunks]).unique()
    is_counts = rows["source"][0].as_py() == str(len(ids))
    return rows.without((np.arange(len(rows)) == 0) & is_counts, "with the numbers of nodes and edges")


def _without_comments(rows: Rows, first_cells: Column, ids: Column | None) -> Rows:
    """Comments that happen to be as wide as the table. An id may start with # or % too."""
    marked = pc.or_(pc.starts_with(first_cells, "#"), pc.starts_with(first_cells, "%")).to_numpy().copy()
    if marked.any():
        cells = first_cells.filter(marked)
        marked[marked] = matches(cells, r"(?s)[#%]+(\s.*)?") & (ids is None or locate(cells, ids) < 0)
    return rows.without(marked, "of comment")


def _are_lists(columns: Columns, ids: Column | None) -> bool:
    """Whether each source has one row, with all its targets."""
    source, target = (columns.table.column(columns.chosen[role][0])[:_SAMPLE] for role in ("source", "target"))
    if holds_lists(target):
        return True
    if holds_lists(source) or columns.table.exported is not None or len(source.unique()) < len(source):
        return False
    is_list = matches(target, rf"{BRACKETED}|\d+([,;| ]+\d+)+" if ids is None else r"(?s)\[.*\]|.*\S[,;|\s]+\S.*")
    if not is_list.any() or matches(source, BRACKETED).any():
        return False
    if ids is None:
        return True
    lists = target.filter(is_list)
    found = locate(items(lists, ids)[1], ids) >= 0
    return bool((locate(lists, ids) < 0).all() and 2 * found.sum() > len(found))


def _assign_part(rows: Rows, part: str) -> None:
    if "split" in rows.cells and not (agrees := matches(rows["split"], "|".join([*PART_NAMES[part], ""]))).all():
        row = int(agrees.argmin())
        raise rows.fault(row, f"the split is {rows['split'][row].as_py()[:80]!r}, but the file is given as {part}.")
    rows.cells["split"] = repeated(part, len(rows))
