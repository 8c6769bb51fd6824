"""Cells that hold lists, as lists or written out: `[2, 15]`, `['a b', 'c']`, `c(1, 2)`, `2|15|18`."""

import ast
import json
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagboard.data.assemble import strings
from tagboard.data.importing.ids import locate
from tagboard.data.importing.labels import MISSING_MARKS
from tagboard.data.importing.table import Column, holds_lists, matches, table_of

BRACKETED = r"(?s)\[.*\]|\{.*\}|c?\(.*\)"
_SEPARATORS = (r"\|", ";", ",", r"\t", r"\s+", r"\x00")
_SAMPLE = 1000


def items(cells: Column, ids: Column | None) -> tuple[NDArray, Column]:
    """Each item's row, and the items. Since ids may hold spaces or commas, the separator is the one that finds most."""
    if not holds_lists(cells):
        cells = _as_lists(pc.utf8_trim_whitespace(cells), ids)
    lists = cells.combine_chunks()
    found = pc.utf8_trim(strings(pc.list_flatten(lists)), " \t\n'\"")
    is_mark = pc.is_in(
        pc.utf8_lower(found), pa.array(["", "none", "character(0)", "integer(0)", "set()", *MISSING_MARKS])
    ).to_numpy()
    if ids is not None and is_mark.any():
        is_mark = is_mark & ~pc.is_in(found, ids).to_numpy()
    return pc.list_parent_indices(lists).to_numpy()[~is_mark], found.filter(~is_mark)


def _as_lists(cells: Column, ids: Column | None) -> Column:
    if matches(cells, r"""(?s)\[\s*["'{].*["'}]\s*\]""").any():
        with suppress(ValueError, SyntaxError, RecursionError):
            return table_of({"list": [_literal(cell) for cell in cells.to_pylist()]}).column(0)
    bare = pc.replace_substring_regex(cells, r"(?s)^(?:\[(.*)\]|\{(.*)\}|c?\((.*)\))$", r"\1\2\3")
    sample = bare.filter(pc.not_equal(bare, ""))[:_SAMPLE]

    def merit(separator: str) -> int:
        pieces = pc.utf8_trim(strings(pc.list_flatten(pc.split_pattern_regex(sample, separator))), " '\"")
        if ids is not None:
            return int(np.count_nonzero(locate(pieces, ids) >= 0))
        return len(pieces) > len(sample)

    return pc.split_pattern_regex(bare, max(_SEPARATORS, key=merit))


def _literal(cell: str) -> list[object]:
    if not cell.startswith("["):
        return [cell]
    with suppress(ValueError):
        return json.loads(cell, parse_int=str, parse_float=str)
    return ast.literal_eval(cell.replace("' '", "', '").replace("'\n '", "', '"))  # NumPy prints no commas
