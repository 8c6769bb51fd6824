"""A column that says whether a pair is an edge."""

import re

import pyarrow.compute as pc

from tagboard.data.importing.columns import Columns, listed
from tagboard.data.importing.rows import Rows
from tagboard.data.importing.table import all_match, matches
from tagboard.errors import TagboardError

YES, NO = r"1(\.0+)?|true|t|yes|y", r"0(\.0+)?|false|f|no|n"
_OTHER_NO, _OTHER_YES = r"-1(\.0+)?|neg|negative", "pos|positive"
_NO_MARKS = r"|key|.*type|relation|(un|is)?directed|sign|.*time.*|year|.*mask|fold"


def choose_marks(columns: Columns, *, are_negatives: bool) -> None:
    """Where a column only may be that one, the user is asked."""
    table, values = columns.table, {at: columns.few_values(at) for at in columns.free}

    def are_marks(at: int) -> bool:
        """An odd cell among them is to be reported, and is no reason to keep every row."""
        return all_match(values[at].filter(~matches(values[at], r"\?|na|nan|null|none")), f"{YES}|{NO}")

    if "edge_label" in columns.chosen or (not table.is_graph and columns.take("edge_label", are_marks)):
        return
    for at, distinct in values.items():
        name, key = table.names[at], columns.keys[at]
        is_unnamed = name == f"column {at + 1}" or name.isdecimal()
        is_label = columns.first("edge_label", at.__eq__)
        has_both = are_marks(at) and matches(distinct, NO).any() and matches(distinct, YES).any()
        is_signed = all_match(distinct, f"{YES}|{_OTHER_YES}|{_OTHER_NO}") and matches(distinct, _OTHER_NO).any()
        if has_both and not table.is_graph and (key == "weight" or (is_unnamed and len(values) == 1)):
            columns.chosen["edge_label"] = [at]
            return
        may_be_marks = has_both and not table.is_graph and not re.fullmatch(_NO_MARKS, key)
        has_no_edge = is_unnamed and all_match(distinct, NO) and not are_negatives
        if may_be_marks or has_no_edge or (has_both and is_label) or (is_signed and (is_label or is_unnamed)):
            raise TagboardError(
                f"{name!r} holds only {listed(distinct.to_pylist())}. If it says whether a pair is an edge, give "
                f"--edge-label-column={at + 1 if is_unnamed else name}; if every row is an edge, "
                '--edge-label-column "".'
            )


def read_marks(rows: Rows) -> None:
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
