"""Where a delimited file's table starts, what separates its cells, and what its columns are called."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.importing.columns import Wanted
from tagboard.data.importing.options import several
from tagboard.errors import TagboardError

SPACES = " "
"""As a separator: any run of spaces and tabs."""
_SEPARATORS = ("\t", ",", ";", "|", SPACES)
_LINES_SEARCHED = 100
_COMMENT_MARKS = "#%"


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    start: int
    """The number of lines above the first row."""
    has_header: bool = True


def find_layout(data: bytes, wanted: Wanted, ids: pa.ChunkedArray | None) -> Layout:
    lines = [line[: 2**16].decode(errors="ignore").rstrip("\n") for line in islice(io.BytesIO(data), _LINES_SEARCHED)]
    if not any(line.strip() for line in lines):
        raise TagboardError("the file is empty.")
    search = _Search(lines, wanted)
    return search.nodes() if ids is None else search.edges(ids)


class _Search:
    def __init__(self, lines: list[str], wanted: Wanted) -> None:
        self.lines, self.wanted = lines, wanted

    def nodes(self) -> Layout:
        headers = [(header, self.wanted.recognised(header.names)) for header in self._headers(len(self.lines))]
        # Split at spaces, any sentence may hold the word "id" or "text".
        headers = [(h, roles) for h, roles in headers if h.separator != SPACES or len(roles) + 1 >= len(h.names) > 1]
        for least in (2, 1):
            for header, roles in headers:
                if "id" in roles and len(roles) >= least:
                    return header
        header = self._likeliest_header()
        if str(self.wanted.named["id"]).isdecimal() and header.names[0] and not self.wanted.recognised(header.names):
            return Layout(header.separator, _numbered(header.names), header.start - 1, has_header=False)
        return header

    def edges(self, ids: pa.ChunkedArray) -> Layout:
        columns = [name for role in ("source", "target") for name in several(self.wanted.named[role] or ())]
        numbered = [int(name) - 1 for name in columns if name.isdecimal()]
        ends = numbered if len(numbered) == 2 else [0, 1]
        rows = {
            (number, separator): [cells[end] for end in ends]
            for number, line in enumerate(self.lines)
            for separator in _SEPARATORS
            if len(cells := _cells(line, separator)) > max(*ends, 1)
        }
        mentioned = pa.array([cell for pair in rows.values() for cell in pair], ids.type)
        known = set(ids.filter(pc.is_in(ids, mentioned)).to_pylist())
        whole = [place for place, pair in rows.items() if known.issuperset(pair)]
        for header in self._headers(whole[0][0] + 1 if whole else len(self.lines)):
            if self._heads_edges(header, is_edge=(header.start - 1, header.separator) in whole):
                return header
        half = [at for at, pair in rows.items() if known.intersection(pair) and not self._is_comment(at[0])]
        if len(numbered) < len(columns) or not (whole or half):
            return self._likeliest_header()
        return self._headerless(*(whole or half)[0])

    def _heads_edges(self, header: Layout, *, is_edge: bool) -> bool:
        roles = self.wanted.recognised(header.names)
        if not {"source", "target"} <= roles.keys():
            return False
        if is_edge and header.names[:2] not in (["source", "target"], ["Source", "Target"]):
            return bool(self.wanted.named["source"])  # nodes may well be called u and v
        if header.separator != SPACES and not self._is_comment(header.start - 1):
            return True
        # A sentence or a comment must also fit the line below it, and read as names.
        below = next((line for line in self.lines[header.start :] if line.strip()), "")
        fits = len(_cells(below, header.separator)) == len(header.names)
        return fits and abs(roles["source"] - roles["target"]) == 1

    def _headerless(self, first: int, separator: str) -> Layout:
        cells = _cells(self.lines[first], separator)
        # Rows above with unknown nodes are still rows: they must be reported, not taken for a title.
        for above in reversed(range(first)):
            other = _cells(self.lines[above], separator)
            if len(other) == len(cells) and all(other[:2]) and not self._is_comment(above):
                first = above
        names = ["source", "target", *_numbered(cells)[2:]]
        if len(cells) > 2 and cells[2].lower().startswith(("train", "val", "test")):
            names[2] = "split"
        return Layout(separator, names, first, has_header=False)

    def _likeliest_header(self) -> Layout:
        """For columns that are given by position, and to tell the user which columns there are."""
        headers = [header for header in self._headers(len(self.lines)) if not self._is_comment(header.start - 1)]
        named = [
            header for header in headers if header.separator != SPACES and len(self.wanted.recognised(header.names)) > 1
        ]
        wide = [header for header in headers if sum(map(bool, header.names)) > 1]
        separated = [header for header in wide if header.separator != SPACES]
        if not headers:
            raise TagboardError(f"the first {_LINES_SEARCHED} lines hold nothing but comments.")
        return (named or separated or wide or headers)[0]

    def _headers(self, limit: int) -> Iterator[Layout]:
        """Each line as a header, under each separator; the reading with most known names first."""
        for number, line in enumerate(self.lines[:limit]):
            if self._is_comment(number):
                line = line.lstrip(_COMMENT_MARKS + " ")
            readings = [Layout(separator, _cells(line, separator), number + 1) for separator in _SEPARATORS]
            readings = [reading for reading in readings if len(reading.names) > 1 or reading.separator == ","]
            if line.strip():
                yield from sorted(readings, key=lambda reading: -len(self.wanted.recognised(reading.names)))

    def _is_comment(self, number: int) -> bool:
        line = self.lines[number]
        return line.startswith(tuple(_COMMENT_MARKS)) and not line[1:].startswith(("\t", ",", ";", "|"))


def _numbered(cells: list[str]) -> list[str]:
    return [f"column {number}" for number in range(1, len(cells) + 1)]


def _cells(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
