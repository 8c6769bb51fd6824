"""Where a delimited file's table starts, what separates its cells, and whether its first row is a header.

General sniffers, such as DuckDB's, look at shape alone: they take a first edge for a header, or drop the rows above a
ragged one. Here column names and node ids decide.
"""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, product

import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.assemble import Side
from tagboard.data.importing.columns import no_id_column, plain, roles_named
from tagboard.data.importing.options import Options
from tagboard.data.importing.table import Column, numbered
from tagboard.errors import TagboardError

SPACES = " "
"""As a separator: any run of spaces and tabs."""
COMMENT = re.compile(r"[#%]+(\s|$)|%%|##")
_SEPARATORS = ("\t", ",", ";", "|", SPACES)
_LINES_SEARCHED, _LINES_SAMPLED = 100, 300
_NUMBER = re.compile(r"-?\d+(\.\d*)?(e\+?\d+)?:?")
_NAME_OF_AN_END = re.compile(r".*(id|node|user|item|name|head|tail|subject|object|\d*[a-z]{3}[12ab])|[vx][12]|[ab]")


@dataclass(frozen=True)
class Request:
    """What a file is opened for."""

    side: Side
    options: Options
    ids: Column | None = None
    """The nodes' ids, where they are known."""


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    start: int
    """The number of lines above the first row."""
    has_header: bool = True
    note: str = ""


class Sample:
    """A file's first lines, split at each separator."""

    def __init__(self, data: bytes, request: Request) -> None:
        self.request = request
        first_lines = islice(io.BytesIO(data), _LINES_SAMPLED)
        self.lines = [line[: 2**16].decode(errors="ignore").rstrip("\n") for line in first_lines]
        self.cells = {separator: [_cells(line, separator) for line in self.lines] for separator in _SEPARATORS}
        words = {cell for rows in self.cells.values() for cells in rows for cell in cells[:4]}
        ids = request.ids
        self.nodes = set() if ids is None else set(ids.filter(pc.is_in(ids, pa.array(words, ids.type))).to_pylist())
        self.known = self.nodes | set(filter(_NUMBER.fullmatch, words))
        """The cells that are no column's name."""
        self.separator = max(_SEPARATORS, key=self._merit)
        if not self.rows(self.separator) and not self.named_header():
            raise TagboardError("the file is empty, or starts with nothing but comments.")

    def rows(self, separator: str, start: int = 0) -> dict[int, list[str]]:
        """By line, those that are neither empty nor comments."""
        filled = {at: cells for at, cells in enumerate(self.cells[separator][start:], start) if any(cells)}
        return {
            at: cells for at, cells in filled.items() if cells[0] in self.nodes or not COMMENT.match(self.lines[at])
        }

    def _merit(self, separator: str) -> list[int]:
        """How many lines start with a node, hold one, and are equally wide. A few may be chance."""
        rows = self.rows(separator).values()
        wide = [cells for cells in rows if len(cells) > 1]
        counts = (
            sum(cells[0] in self.known for cells in wide),
            sum(not self.nodes.isdisjoint(cells) for cells in wide),
            max(Counter(map(len, wide)).values(), default=0),
        )
        return [count * (3 * count > len(rows)) for count in counts]

    def layout(self) -> Layout:
        layout = self.named_header() or self._by_content()
        below = self.rows(layout.separator, layout.start).values()
        is_short = all(len(cells) == len(layout.names) + 1 for cells in below) and any(cells[-1] for cells in below)
        if layout.has_header and is_short and len(below) == len({cells[0] for cells in below}) > 1:  # as R writes it
            return Layout(layout.separator, ["", *layout.names], layout.start, note="the first cells are row names")
        return layout

    def named_header(self) -> Layout | None:
        """The first line that names both ends of an edge, or two roles of a node; failing that, one role of a node."""
        side, options, fallback = self.request.side, self.request.options, None
        for (at, line), separator in product(enumerate(self.lines[:_LINES_SEARCHED]), _SEPARATORS):
            cells = self.cells[separator][at]
            is_comment = line.startswith(("#", "%")) and line[1:2] not in ("\t", ",", ";", "|")
            names = _cells(line.lstrip("#% "), separator) if is_comment else cells
            is_edge = side == "edges" and len(self.known.intersection(cells[:2])) == 2
            if is_edge and not options.source_column and plain(cells[0]) != "source":
                break  # nodes may well be called u and v
            if not (roles := roles_named(names, side, options)) or _NUMBER.fullmatch(names[0]):
                continue
            # Any sentence may hold such words, so it must fit the line below as well.
            is_prose = is_comment or separator == SPACES
            if is_prose and len(next(iter(self.rows(separator, at + 1).values()), ())) - len(names) not in (0, 1):
                continue
            if len(roles) > 1 if side == "nodes" else {"source", "target"} <= roles:
                return Layout(separator, names, at + 1)
            is_table = len(names) > 1 or (separator == "," and line.strip('" ').isidentifier())
            if side == "nodes" and is_table and not is_prose and not str(options.id_column).isdecimal():
                fallback = fallback or Layout(separator, names, at + 1)
        return fallback

    def _by_content(self) -> Layout:
        rows, side, options = self.rows(self.separator), self.request.side, self.request.options
        width = Counter(map(len, rows.values())).most_common(1)[0][0]
        wide = {at: cells for at, cells in rows.items() if sum(map(bool, cells)) > 1}
        first = next((at for at, cells in wide.items() if len(cells) == width or cells[0] in self.known), min(rows))
        if first - 1 in wide and len(wide[first - 1]) == width - 1 and self.known.isdisjoint(wide[first - 1]):
            first -= 1  # R's header
        cells, below = rows[first], [cells for at, cells in rows.items() if at > first]
        if side == "nodes" and options.id_column is None and any(map(str.isalpha, "".join(cells))):
            raise TagboardError(no_id_column(cells if self.separator != SPACES else [self.lines[first]]))
        is_header = self._is_header(cells, below) if side == "nodes" or options.header is None else options.header
        if not _counts_columns(cells):
            return Layout(self.separator, cells if is_header else numbered(len(cells)), first + is_header, is_header)
        reading = "a header (else give --no-header)" if is_header else "an edge (if it is a header, give --header)"
        names = cells if is_header and str(options.source_column) == "0" else numbered(len(cells))
        note = f"the first row, 0 and 1, is read as {reading if side == 'edges' else 'a header'}"
        return Layout(self.separator, names, first + is_header, is_header, note)

    def _is_header(self, cells: list[str], below: list[list[str]]) -> bool:
        side, options, ids = self.request.side, self.request.options, self.request.ids
        is_above_numbers = bool(below) and all(_NUMBER.fullmatch(row[0]) for row in below)
        if cells[:2] == ["0", "1"] and (side == "edges" or _counts_columns(cells)):
            are_nodes = is_above_numbers or not below if ids is None else {"0", "1"} <= self.nodes
            recur = all(any(row[at : at + 1] == [cell] for row in below) for at, cell in enumerate(cells) if at > 1)
            is_named = _counts_columns(cells) or cells[-1].isalpha()
            return is_named and not (side == "edges" and are_nodes and recur)
        if cells[0] not in self.known and _counts_columns(cells[1:]):  # after pandas' index
            return True
        if not cells[0] or not self.known.isdisjoint(cells[:2]):
            return not cells[0]
        stems = {cell[:-1] for row in below for cell in row[:2]}
        are_names = all(_NAME_OF_AN_END.fullmatch(plain(cell)) and cell[:-1] not in stems for cell in cells[:2])
        has_role = roles_named(cells[:1], side, options) & {"id", "source", "target"}
        return is_above_numbers or are_names or bool(has_role and cells[0] not in (row[0] for row in below))


def _counts_columns(cells: list[str]) -> bool:
    """As pandas names them."""
    return len(cells) > 1 and cells == [str(at) for at in range(len(cells))]


def _cells(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
