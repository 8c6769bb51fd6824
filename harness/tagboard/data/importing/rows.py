"""The rows of one source, with the columns in use, and the way back from a row to its place in the source."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagboard.data.assemble import RowError
from tagboard.data.importing.columns import Columns
from tagboard.data.importing.files import File
from tagboard.data.importing.layout import Request
from tagboard.data.importing.table import Column, Table, holds_lists
from tagboard.errors import TagboardError

ENDS = ("source", "target")


@dataclass(frozen=True)
class Origin:
    title: str
    """How messages name it: a path, or "The nodes"."""
    open: Callable[[Request], Table | NDArray]
    part: str | None = None
    """The part of a split that all its pairs belong to."""

    @classmethod
    def file(cls, path: Path, part: str | None = None) -> Origin:
        return cls(str(path), File(path), part)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except PlacedError:
            raise
        except TagboardError as error:
            raise TagboardError(f"{self.title}: {error}") from None
        except MemoryError:
            raise TagboardError(f"{self.title} does not fit into memory. Leave out unneeded columns.") from None
        except (OSError, pa.ArrowException) as error:
            raise TagboardError(f"{self.title} cannot be read: {getattr(error, 'strerror', None) or error}") from error


class PlacedError(TagboardError):
    """It names the source and the line."""


@dataclass(eq=False)
class Rows:
    origin: Origin
    table: Table
    cells: dict[str, Column]
    """By role."""
    numbers: NDArray
    """The table's row of each of these rows."""
    account: str

    @classmethod
    def of(cls, origin: Origin, columns: Columns, cells: dict[str, Column]) -> Rows:
        size = len(next(iter(cells.values())))
        return cls(origin, columns.table, cells, np.arange(size), columns.described())

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, role: str) -> Column:
        """Empty cells if this source lacks the role."""
        return self.cells[role] if role in self.cells else repeated("", len(self))

    def take(self, rows: NDArray) -> Rows:
        cells = {role: column.take(rows) for role, column in self.cells.items()}
        return Rows(self.origin, self.table, cells, self.numbers[rows], self.account)

    def without(self, unwanted: NDArray, what: str = "") -> Rows:
        """`what` says which kind of line those rows are, if they are to count as skipped."""
        if not unwanted.any():
            return self
        self.table.skipped += Counter({what: int(unwanted.sum())} if what else {})
        return self.take(np.flatnonzero(~unwanted))

    @property
    def are_empty(self) -> NDArray:
        filled = (pc.not_equal(column, "") for column in self.cells.values() if not holds_lists(column))
        return ~reduce(pc.or_, filled).to_numpy()

    def fault(self, row: int, fault: str) -> PlacedError:
        place = self.table.place(int(self.numbers[row]))
        if row == 0 and not self.table.has_header and "source" in self.cells and place.startswith("line"):
            place += " (if that is a header, give --header)"
        return PlacedError(f"{self.origin.title}, {place}: {fault}")

    def described(self) -> str:
        skipped = [f"{counted(count, 'line')} {what} skipped" for what, count in self.table.skipped.items() if count]
        part = f" ({self.origin.part})" if self.origin.part else ""
        return "; ".join(
            [f"{self.origin.title}{part}: {counted(len(self), 'row')} of {self.account}", *self.table.notes, *skipped]
        )


def stacked(sources: Sequence[Rows], role: str) -> Column:
    """One role's cells in several sources, end to end."""
    return pa.chunked_array([chunk for rows in sources for chunk in rows[role].chunks], pa.large_string())


@contextmanager
def placed(**sources: Sequence[Rows]) -> Iterator[None]:
    """Turns a fault in a row of the `stacked` nodes or edges into one that names the source and the line."""
    try:
        yield
    except RowError as error:
        row = error.row
        for rows in sources[error.side]:
            if row < len(rows):
                raise rows.fault(row, error.fault) from None
            row -= len(rows)
        raise


def single(columns: Columns, at: int) -> Column:
    """A column that must hold one value in each row, trimmed."""
    if holds_lists(column := columns.table.column(at)):
        raise TagboardError(
            f"column {columns.table.names[at]!r} must hold one string or number in each row, not lists."
        )
    return column if columns.table.exported is not None else pc.utf8_trim_whitespace(column)


def repeated(value: str, size: int) -> Column:
    return pa.chunked_array([pa.repeat(pa.scalar(value, pa.large_string()), size)])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
