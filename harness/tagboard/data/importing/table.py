"""What the importer needs of a table, and the tables whose cells have types."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from tagboard.data.assemble import strings
from tagboard.errors import TagboardError


@dataclass(frozen=True)
class Table:
    names: Sequence[str]
    read: Callable[[list[int]], list[pa.ChunkedArray]]
    """The columns at these positions, as strings."""
    place: Callable[[int], str]
    """How a user finds a row: "line 7"."""
    notes: list[str] = field(default_factory=list)
    """What was skipped or assumed."""


def typed_table(names: Sequence[str], column: Callable[[int], Any], place: Callable[[int], str]) -> Table:
    """`column` gives a list, a NumPy or Arrow array or a pandas series."""
    return Table(names, lambda positions: [_as_strings(names[at], column(at)) for at in positions], place)


def _as_strings(name: str, values: Any) -> pa.ChunkedArray:
    try:
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = _as_arrow(values)
        if pa.types.is_floating(values.type):
            values = pa.array(values.to_numpy(zero_copy_only=False), from_pandas=True)  # NaN is missing
        return strings(values)
    except UnicodeError as error:
        raise TagboardError(f"column {name!r} holds half of a surrogate pair, which is no text. Remove it.") from error
    except pa.ArrowException as error:
        raise TagboardError(f"column {name!r} must hold one string or number in each row ({error}).") from error


def _as_arrow(values: Any) -> pa.Array:
    # Left to Arrow, a mixed column would fail or, worse, turn its large integers into floats.
    if getattr(values, "dtype", object) != object:  # noqa: E721
        return pa.array(values, from_pandas=True)
    if hasattr(values, "notna"):
        values = values.where(values.notna(), None)
    return pa.array([_cell(value) for value in values], pa.large_string())


def _cell(value: Any) -> Any:
    """Lists and mappings are left as they are, for Arrow to refuse."""
    if isinstance(value, str | bytes | list | dict | None):
        return value
    return str(value) if value == value else None
