"""Finds the nodes that edges name, and says what is likely wrong where it cannot."""

from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagboard.data.assemble import strings
from tagboard.data.importing.columns import listed
from tagboard.data.importing.table import Column, matches

_EXACT_FLOATS = 2**53


def locate(cells: Column, ids: Column) -> NDArray:
    """Positions in `ids`, -1 for none. What does not match as written may match as a number: 1.0 is 1."""
    found = _positions(cells, ids)
    if len(missing := np.flatnonzero(found < 0)):
        found = found.copy()
        found[missing] = _positions(as_integers(cells.take(missing)), as_integers(ids))
    return found


def _positions(cells: Column, ids: Column) -> NDArray:
    return pc.index_in(cells, value_set=ids).fill_null(-1).to_numpy()


def as_integers(cells: Column) -> Column:
    """With `1.0` (pandas) and `1e+05` (R) spelt as integers, if a float can hold them exactly."""
    cells = pc.replace_substring_regex(cells, r"^(-?\d{1,15})\.0+$", r"\1")
    powers = cells.filter(matches(cells, r"\d(\.\d{1,20})?e\+\d\d?")).unique().to_pylist()
    whole = {text: str(int(number)) for text in powers if (number := Decimal(text)) < _EXACT_FLOATS and number % 1 == 0}
    if not whole:
        return cells
    places = pc.index_in(cells, value_set=pa.array(list(whole), cells.type))
    return pc.coalesce(pa.array(list(whole.values()), cells.type).take(places), cells)


def counting(first: int, size: int) -> Column:
    return strings(np.arange(first, first + size))


def advice(ends: Column, unknown: NDArray, ids: Column, other_ids: Mapping[str, Column], *, are_links: bool) -> str:
    """`ends` holds all sources and then all targets, and `unknown` marks those that are no nodes."""
    distinct, strangers = ends.unique(), ends.filter(unknown).unique()
    numberings = {'--id-column ""': counting(0, len(ids)), '--id-column "" ': counting(1, len(ids))}
    for option, column in ({f"--id-column={name}": column for name, column in other_ids.items()} | numberings).items():
        if (locate(strings(distinct), column) >= 0).all() and 2 * len(distinct) > len(ids):
            what = (
                "the rows of the node table by number" if option in numberings else "another column of the node table"
            )
            return f"The edges fit {what}: if they mean that, give {option.strip()}."
    spelt = [pc.utf8_ltrim(pc.utf8_lower(column), "0") for column in (strangers, ids)]
    if 2 * pc.sum(pc.is_in(*spelt)).as_py() > len(strangers):
        return "They differ from the nodes' ids only in letter case or leading zeros. Spell them alike."
    lost = unknown.reshape(2, -1).any(axis=0)
    if are_links and not lost.all():
        return f"If the lists reach outside the table, --drop-unknown keeps the {(~lost).sum():,} edges inside it."
    if 2 * lost.sum() > len(lost):
        return (
            f"The edges name {listed(strangers[:3].to_pylist())}, "
            f"but the nodes are called {listed(ids[:3].to_pylist())}. "
            "Check that the files belong together, and the columns: --id-column, --source-column, --target-column."
        )
    return "Add the missing nodes, or drop those edges with --drop-unknown."
