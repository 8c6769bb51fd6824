"""A table of pairs: which columns are the ends, checked against the node ids, and which pairs are edges."""

import re
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.assemble import PART_NAMES, strings
from tagboard.data.importing.columns import Columns, listed
from tagboard.data.importing.ids import counting, locate
from tagboard.data.importing.layout import Request
from tagboard.data.importing.lists import BRACKETED, items
from tagboard.data.importing.rows import Origin, Rows, repeated, single
from tagboard.data.importing.table import Column, Table, holds_lists, matches, table_of
from tagboard.errors import TagboardError

YES, NO = r"1(\.0+)?|true|t|yes|y", r"0(\.0+)?|false|f|no|n"
_OTHER_NO, _OTHER_YES = r"-1(\.0+)?|neg|negative", "pos|positive"
_SAMPLE = 5_000
_ROW_NUMBERS = r"|unnamed\d+|index|idx|id|edgeid|row(id|names)?"
_NO_MARKS = r"|key|.*type|relation|(un|is)?directed|sign|.*time.*|year|.*mask|fold"
_KINDS = (r"(user|customer|reviewer|author)(id|idx)?", r"(item|movie|product|book|business|paper)(id|idx)?")


def read_pairs(origin: Origin, table: Table, request: Request) -> Rows:
    """With the roles source and target, and maybe split and edge_label, which is "1" for an edge and "0" for none."""
    with origin.named_in_errors():
        if not table.names or not len(table.column(0) if len(table.names) < 2 else _any_column(table)):
            raise TagboardError("there are no edges below the header.")
        columns = Columns(_upright(table), "edges", request.options)
        _choose_ends(columns, request.ids)
        if not columns.take("split") and "split" not in columns.chosen:
            names = "|".join(name for names in PART_NAMES.values() for name in names)
            columns.chosen["split"] = [at for at in columns.free if _all_match(_distinct(columns, at), names)][:1]
        _choose_marks(columns)
        rows = _rows(origin, columns, request)
        _check_kinds(columns, rows)
        if origin.part:
            _assign_part(rows, origin.part)
        if "edge_label" in rows.cells:
            _read_marks(rows)
        return rows


def _any_column(table: Table) -> Column:
    return table.column(table.roles.get("source", 0))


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


def _choose_ends(columns: Columns, ids: Column | None) -> None:
    names = columns.table.names
    if columns.take("source") and "neighbours" not in columns.chosen and not columns.take("target"):
        for at in columns.usual("links", "target"):
            columns.chosen["neighbours"] = [at]
    columns.take("target")
    missing = [role for role in ("source", "target") if not columns.chosen.get(role)]
    if not missing or "neighbours" in columns.chosen:
        return
    free = columns.free
    while len(free) > len(missing) and columns.table.has_header and re.fullmatch(_ROW_NUMBERS, columns.keys[free[0]]):
        free = free[1:]
    if len(free) < len(missing) or (len(missing) == 1 and len(free) > 1):
        raise TagboardError(f"no {missing[0]} column among {listed(names)}. Name it with --{missing[0]}-column.")
    ends = free if len(free) == len(missing) else _likeliest_ends(columns, free[:8], ids)
    columns.chosen |= {role: [at] for role, at in zip(missing, ends, strict=True)}


def _likeliest_ends(columns: Columns, free: list[int], ids: Column | None) -> list[int]:
    """The first two, unless another looks more like an end: a relation or a weight names few nodes, an end many."""
    size = len(columns.table.column(free[0]))
    spread = np.unique(np.linspace(0, size - 1, _SAMPLE).astype(int))
    samples = {
        at: pc.utf8_trim_whitespace(cells.take(spread))
        for at in free
        if (cells := columns.peek(at)) is not None and not holds_lists(cells)
    }
    if not set(free[:2]) <= samples.keys():
        return free[:2]
    first, second, *others = samples
    are_nodes = {
        at: _like(cells, samples[first]) if ids is None else locate(cells, ids) >= 0 for at, cells in samples.items()
    }
    variety = {at: len(cells.filter(are_nodes[at]).unique()) for at, cells in samples.items()}
    counts_rows = size > 2 and any(samples[first].equals(counting(start, size).take(spread)) for start in (0, 1))
    weaker = first if counts_rows else min(second, first, key=variety.__getitem__)
    kept = first + second - weaker
    for other in sorted(others, key=variety.__getitem__, reverse=True):
        is_varied = 2 * variety[other] > variety[kept] if counts_rows else variety[other] > 1.5 * variety[weaker]
        if is_varied and are_nodes[other].mean() >= min(are_nodes[kept].mean(), 0.9):
            if ids is not None and not variety[weaker]:
                return sorted([kept, other])
            raise TagboardError(_two_readings([first, second], sorted([kept, other]), counts_rows))
    if ids is None and (pair := _sharing_most(samples)) and not _shared(samples[first], samples[second]):
        raise TagboardError(_two_readings([first, second], pair, counts_rows=first not in pair))
    return [first, second]


def _shared(one: Column, other: Column) -> int:
    return len(one.filter(pc.is_in(one, other)).unique())


def _sharing_most(samples: dict[int, Column]) -> list[int]:
    """The two columns with most values in common, if those are too many for ratings or the like."""
    pair = max(combinations(samples, 2), key=lambda pair: _shared(*map(samples.get, pair)))
    return list(pair) if _shared(*map(samples.get, pair)) > 10 else []


def _two_readings(usual: list[int], other: list[int], counts_rows: bool) -> str:
    def reading(ends: list[int], why: str) -> str:
        source, target = (at + 1 for at in ends)
        return f"columns {source} and {target}, if {why}: --source-column {source} --target-column {target}"

    rest = "the first numbers the rows" if counts_rows else "the column beside them is a relation"
    adjacency = " If each line lists a node and its neighbours, give --adjacency." * counts_rows
    return f"the ends could be {reading(usual, 'a weight or a time follows')}; or {reading(other, rest)}.{adjacency}"


def _like(cells: Column, model: Column) -> np.ndarray:
    """Without a node table: the cells that are spelt as those of the first column are."""
    if matches(model, r"\d+").all():
        return matches(cells, rf"\d{{1,{min(pc.max(pc.utf8_length(model)).as_py() + 2, 99)}}}")
    return ~matches(cells, r"[-+\d.,:/ etz]*|train.*|val.*|test.*|true|false")


def _distinct(columns: Columns, at: int) -> Column:
    """The values of a column that has few; else none."""
    cells = columns.peek(at)
    if cells is None or holds_lists(cells) or len(cells[:_SAMPLE].unique()) > 20:
        return strings([])
    distinct = pc.utf8_trim_whitespace(cells.unique())
    name = columns.table.names[at]
    return strings([value for value in distinct[:100].to_pylist() if value and (value != name or name.isdecimal())])


def _all_match(values: Column, pattern: str) -> bool:
    return len(values) > 0 and bool(matches(values, pattern).all())


def _choose_marks(columns: Columns) -> None:
    """A column that says whether a pair is an edge. Where it only may, the user is asked."""
    table, values = columns.table, {at: _distinct(columns, at) for at in columns.free}

    def are_marks(at: int) -> bool:
        """An odd cell among them is to be reported, and is no reason to keep every row."""
        return _all_match(values[at].filter(~matches(values[at], r"\?|na|nan|null|none")), f"{YES}|{NO}")

    if "edge_label" in columns.chosen or (not table.is_graph and columns.take("edge_label", are_marks)):
        return
    for at, distinct in values.items():
        name, key = table.names[at], columns.keys[at]
        is_unnamed = name == f"column {at + 1}" or name.isdecimal()
        is_label = columns.first("edge_label", at.__eq__)
        has_both = are_marks(at) and matches(distinct, NO).any() and matches(distinct, YES).any()
        is_signed = _all_match(distinct, f"{YES}|{_OTHER_YES}|{_OTHER_NO}") and matches(distinct, _OTHER_NO).any()
        if has_both and not table.is_graph and (key == "weight" or (is_unnamed and len(values) == 1)):
            columns.chosen["edge_label"] = [at]
            return
        may_be_marks = has_both and not table.is_graph and not re.fullmatch(_NO_MARKS, key)
        if may_be_marks or (has_both and is_label) or (is_signed and (is_label or is_unnamed)):
            raise TagboardError(
                f"{name!r} holds only {listed(distinct.to_pylist())}. If it says whether a pair is an edge, give "
                f"--edge-label-column={at + 1 if is_unnamed else name}; if every row is an edge, "
                '--edge-label-column "".'
            )


def _rows(origin: Origin, columns: Columns, request: Request) -> Rows:
    table, chosen = columns.table, columns.chosen
    if "neighbours" not in chosen and _are_lists(columns, request.ids):
        chosen["neighbours"] = chosen.pop("target")
    cells = {role: single(columns, some[0]) for role, some in chosen.items() if some and role != "neighbours"}
    rows = Rows.of(origin, columns, cells)
    if table.exported is not None:
        return rows
    rows = rows.without(rows.are_empty)
    if chosen["source"] == [0] or chosen.get("target") == [0]:
        rows = _without_comments(rows, rows["source" if chosen["source"] == [0] else "target"], request.ids)
    if "neighbours" in chosen:
        owners, targets = items(table.column(chosen["neighbours"][0]).take(rows.numbers), request.ids)
        table.lone_nodes, rows = rows["source"], rows.take(owners)
        rows.cells["target"] = targets
    elif table.has_header:
        is_header = (pc.equal(rows[role], table.names[chosen[role][0]]) for role in ("source", "target"))
        if request.ids is None or not pc.any(pc.equal(request.ids, table.names[chosen["source"][0]])).as_py():
            rows = rows.without(
                pc.and_(*is_header).to_numpy() & (not table.names[chosen["source"][0]].isdecimal()),
                "with the header again",
            )
    elif len(rows) > 10 and rows["target"][0].as_py() == str(len(rows) - 1):
        ends = pa.chunked_array([*rows["source"][1:].chunks, *rows["target"][1:].chunks])
        if rows["source"][0].as_py() == str(len(ends.unique() if request.ids is None else request.ids)):
            rows = rows.without(np.arange(len(rows)) == 0, "with the numbers of nodes and edges")
    if not len(rows):
        raise TagboardError("there are no edges below the header.")
    return rows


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


def _check_kinds(columns: Columns, rows: Rows) -> None:
    """User 7 is not item 7."""
    ends = [columns.chosen.get(role, [0])[0] for role in ("source", "target")]
    are_kinds = all(any(re.fullmatch(kind, columns.keys[at]) for at in ends) for kind in _KINDS)
    if are_kinds and len(shared := rows["source"].filter(pc.is_in(rows["source"], rows["target"]))):
        first, second = (columns.table.names[at] for at in ends)
        raise TagboardError(
            f"{first!r} and {second!r} both hold the id {shared[0].as_py()[:80]!r}, which would become one node. "
            "Give each side ids of its own, such as u7 and i7. If it is one node, call the columns source and target."
        )


def _assign_part(rows: Rows, part: str) -> None:
    if "split" in rows.cells and len(
        others := np.flatnonzero(~matches(rows["split"], "|".join([*PART_NAMES[part], ""])))
    ):
        raise rows.fault(
            others[0], f"the split is {rows['split'][others[0]].as_py()[:80]!r}, but the file is given as {part}."
        )
    rows.cells["split"] = repeated(part, len(rows))


def _read_marks(rows: Rows) -> None:
    marks = rows["edge_label"]
    distinct = marks.unique()
    is_edge, is_none = matches(distinct, f"{YES}|{_OTHER_YES}"), matches(distinct, f"{NO}|{_OTHER_NO}")
    if len(odd := distinct.filter(~is_edge & ~is_none)):
        raise rows.fault(
            pc.index(marks, odd[0]).as_py(),
            f"{odd[0].as_py()[:80]!r} does not say whether the pair is an edge. Write 1 or 0, or give "
            '--edge-label-column "" if every row is an edge.',
        )
    rows.cells["edge_label"] = pc.if_else(pc.is_in(marks, distinct.filter(is_edge)), "1", "0")
