"""Text files whose lines are not the rows of a table: texts, adjacency lists, and networkx's edge lists."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.importing.columns import roles_named
from tagboard.data.importing.layout import COMMENT, SPACES, Sample
from tagboard.data.importing.table import Column, Table, matches, table_of
from tagboard.errors import TagboardError

_WITH_ATTRIBUTES = r"(?P<source>[^{]+?)%s+(?P<target>[^{]+?)%s+(?P<attributes>\{.*\})\s*"
_AS_TUPLE = r"""\(\s*['"]?(?P<source>[^,]+?)['"]?,\s*['"]?(?P<target>[^,]+?)['"]?\s*\),?\s*"""
_WITH_ARROW = r"(?P<source>[^\s,;|]+?)\s*(?::|->| --)(?P<neighbours>(?:\s.*|[\d,\[\] ]*))"


def lines_table(data: bytes, sample: Sample) -> Table | None:
    """None if the file is a table after all."""
    if sample.request.side == "nodes":
        return _texts(data, sample) if sample.request.options.id_column == "" else None
    separator = sample.separator
    rows = sample.rows(separator)
    lines, gap = [sample.lines[at] for at in rows], r"\s" if separator == SPACES else re.escape(separator)
    if not lines:
        return None
    if all(re.fullmatch(r"[^{]*\{('.*)?}\s*", line) for line in lines):
        gap = next(gap for gap in (r"\t", ",", ";", r"\|", r"\s", "") if re.search(gap + r" ?\{", lines[0]))
        if gap and (table := _split_lines(data, _WITH_ATTRIBUTES % (gap, gap))):
            return _with_attributes(table)
    for pattern in (_WITH_ARROW, _AS_TUPLE):
        if all(re.fullmatch(pattern, line) for line in lines):
            return _split_lines(data, pattern)
    if sample.request.options.adjacency or _is_adjacency_list(sample, list(rows.values())):
        return _split_lines(data, rf"\s*(?P<source>[^{gap}]+){gap}*(?P<neighbours>.*)")
    return None


def _is_adjacency_list(sample: Sample, rows: list[list[str]]) -> bool:
    """Lines of several lengths, each of which starts with a node of its own, and whose cells are all alike."""
    filled = [[cell for cell in cells if cell] for cells in rows]
    starts, lengths = {cells[0] for cells in filled}, [len(cells) for cells in filled]
    others = {cell for cells in filled for cell in cells[1:]}
    if len(starts) < len(filled) or len(set(lengths[1:] if lengths[0] == 1 else lengths)) < 2:  # a count may lead
        return False
    if all(map(str.isdecimal, starts)) and not all(map(str.isdecimal, others)):  # weights, where there are any
        return False
    if sample.request.ids is not None:
        return starts <= sample.nodes or (2 * len(starts & sample.nodes) > len(starts) and len(set(lengths[2:])) > 2)
    return not starts.isdisjoint(others) and len(set(lengths[2:])) > 1 and sample.named_header() is None


def _texts(data: bytes, sample: Sample) -> Table | None:
    """A text on each line, unless the first line is a header or the user counts columns."""
    options = sample.request.options
    if options.text_column or options.label_column:
        return None
    for cells in (rows[0] for separator, rows in sample.cells.items() if separator != SPACES):
        roles = roles_named(cells, "nodes", options)
        if len(roles) > 1 or (roles - {"id"} and all(len(cell.split()) < 3 for cell in cells)):
            return None
    first, *others = (len(line.split()) for line in sample.lines)
    if first == 1 and min(filter(None, others), default=0) > 2 and options.first_id is None:
        raise TagboardError(
            f"the first line, {sample.lines[0][:80]!r}, may be a header. If so, name the texts' column with "
            "--text-column; if it is a text, give its number with --first-id."
        )
    return table_of({"text": _lines(data)}, place=lambda row: f"line {row + 1}", notes=["a text on each line"])


def _lines(data: bytes) -> Column:
    return pa.chunked_array([pa.array(data.removesuffix(b"\n").split(b"\n"), pa.large_string())])


def _split_lines(data: bytes, pattern: str) -> Table | None:
    """The pattern's groups are the columns. None unless every line fits it."""
    lines = _lines(data)
    comments = matches(lines, f"(?:{COMMENT.pattern}).*")
    numbers = np.flatnonzero(~comments & ~matches(lines, r"\s*"))
    cells = pc.extract_regex(lines.take(numbers), f"^{pattern}$")
    if cells.null_count:
        return None
    columns = {field.name: pc.struct_field(cells, field.name) for field in cells.type}
    more: dict[str, Any] = (
        {"roles": {"neighbours": 1}, "notes": ["an adjacency list"]} if "neighbours" in columns else {}
    )
    skipped = Counter({"of comment": int(comments.sum())})
    return table_of(columns, place=lambda row: f"line {numbers[row] + 1}", skipped=skipped, **more)


def _with_attributes(table: Table) -> Table:
    """A column for each attribute of the first edges."""
    cells = table.column(2)
    columns = {"source": table.column(0), "target": table.column(1)}
    for name in dict.fromkeys(re.findall(r"'(\w+)': ", " ".join(cells[:1000].to_pylist()))):
        columns.setdefault(name, pc.struct_field(pc.extract_regex(cells, rf"'{name}': '?(?P<value>[^',}}]*)"), 0))
    return table_of(columns, place=table.place, skipped=table.skipped)
