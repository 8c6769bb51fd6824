"""What the importer needs of a table, whatever it was read from."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagboard.data.assemble import strings
from tagboard.errors import TagboardError

type Column = pa.ChunkedArray
"""Of strings, with "" for what is missing; or of lists of strings."""

_LISTS = pa.large_list(pa.large_string())
_ID_KEYS = ("id", "paperId", "paper_id", "asin", "target")


@dataclass
class Table:
    names: Sequence[str]
    column: Callable[[int], Column]
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    """How a user finds a row: "line 7"."""
    has_header: bool = True
    roles: dict[str, int] = field(default_factory=dict)
    """The columns whose role the format fixes."""
    notes: list[str] = field(default_factory=list)
    """What was assumed."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Lines that are no rows, by what they are."""
    exported: Mapping[str, bool] | None = None
    """If Tagboard wrote the table, what it recorded there. Such a table is taken as it stands."""
    lone_nodes: Column | None = None
    """Nodes that it names even if they have no edge."""
    is_graph: bool = False
    """Whether it is one half of a graph, whose edges are all edges."""
    matrix: tuple[int, int] | None = None
    """If the ends are positions in an adjacency matrix: its size, and the number of its first row."""


def typed_table(names: Sequence[str], values: Callable[[int], Any], **more: Any) -> Table:
    """`values` gives a list, a NumPy or Arrow array or a pandas series."""
    return Table(names, cache(lambda at: _as_column(names[at], values(at))), **more)


def table_of(columns: Mapping[str, Any], **more: Any) -> Table:
    return typed_table(list(columns), list(columns.values()).__getitem__, **more)


def attributes(records: Sequence[Mapping[Any, Any]]) -> dict[str, Iterable[Any]]:
    """Records as columns."""
    keys = dict.fromkeys(key for record in records for key in record)
    return {str(key): [record.get(key) for record in records] for key in keys}


def array_table(array: NDArray) -> Table:
    """A row per edge, or PyG's `edge_index` with a column per edge."""
    if array.ndim != 2 or min(array.shape) > 4:
        raise TagboardError(f"the array has the shape {array.shape}. Edges are [E, 2] or [2, E].")
    if array.shape == (2, 2):
        raise TagboardError("an array of shape (2, 2) may hold its edges in rows or in columns. Give a table.")
    columns = array if len(array) == 2 else array.T
    return typed_table(numbered(len(columns)), columns.__getitem__, has_header=False)


def arrow_reader(data: bytes | memoryview) -> pa.BufferReader:
    """Over a copy that Arrow owns. Its threads let go of their input late, and if that is a Python object while
    the interpreter shuts down, the process aborts."""
    buffer = pa.allocate_buffer(len(data))
    memoryview(buffer).cast("B")[:] = data
    return pa.BufferReader(buffer)


def numbered(width: int) -> list[str]:
    return [f"column {number}" for number in range(1, width + 1)]


def holds_lists(column: Column) -> bool:
    return column.type == _LISTS


def matches(column: Column, pattern: str) -> NDArray:
    """bool: the cells that are wholly of this pattern, in any letter case."""
    return pc.match_substring_regex(column, f"^(?:{pattern})$", ignore_case=True).to_numpy(zero_copy_only=False)


def all_match(column: Column, pattern: str) -> bool:
    return len(column) > 0 and bool(matches(column, pattern).all())


def _as_column(name: str, values: Any) -> Column:
    try:
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = _as_arrow(values)
        if pa.types.is_floating(values.type):
            values = pa.array(values.to_numpy(zero_copy_only=False), from_pandas=True)  # NaN is missing
        if not pa.types.is_nested(values.type):
            return strings(values)
        if getattr(values.type, "value_type", None) and pa.types.is_struct(values.type.value_type):
            values = _as_arrow(values.to_pylist())
        return (values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])).cast(_LISTS)
    except UnicodeError as error:
        raise TagboardError(f"column {name!r} holds half of a surrogate pair, which is no text. Remove it.") from error
    except pa.ArrowException as error:
        raise TagboardError(f"column {name!r} must hold one string or number in each row ({error}).") from error


def _as_arrow(values: Any) -> pa.Array:
    if hasattr(values, "detach"):
        values = values.detach().cpu().numpy()
    # Left to Arrow, a mixed column would fail or, worse, turn its large integers into floats.
    if getattr(values, "dtype", object) != object and values.ndim == 1:  # noqa: E721
        return pa.array(values, from_pandas=True)
    if hasattr(values, "notna"):
        values = values.astype(object).where(values.notna(), None)
    cells = [_cell(value) for value in values]
    if list not in map(type, cells):
        return pa.array(cells, pa.large_string())
    return pa.array([cell if isinstance(cell, list | None) else [cell] for cell in cells], _LISTS)


def _cell(value: Any) -> Any:
    """Mappings are left as they are, for Arrow to refuse, unless they are a list's items and have an id."""
    if isinstance(value, str | bytes | dict | None):
        return value
    if isinstance(value, list | tuple | set):
        return [_cell(_id_of(item) if isinstance(item, dict) else item) for item in value]
    if hasattr(value, "tolist") and not isinstance(value, np.generic):
        return _cell(value.tolist())
    return str(value) if value == value else None


def _id_of(record: dict[str, Any]) -> Any:
    return next((record[key] for key in _ID_KEYS if key in record), record)
