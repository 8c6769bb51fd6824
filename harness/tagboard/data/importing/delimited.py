"""CSV, TSV and edge lists. Arrow reads a tidy file; Python's stricter and slower reader takes all others."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
from pyarrow import csv as arrow_csv

from tagboard.data.importing.layout import COMMENT, SPACES, Layout
from tagboard.data.importing.table import Table, arrow_reader
from tagboard.errors import TagboardError

_ROWS_AT_ONCE = 4096


class _BadQuotes(TagboardError):
    pass


def delimited_table(data: bytes, layout: Layout) -> Table:
    reader = DelimitedReader(data, layout)
    columns = reader.read()
    notes = [
        layout.note or "no header" * (not layout.has_header),
        "quotation marks read as text" * (not reader.has_quotes),
    ]
    skipped = Counter({"above the table": reader.lines_above, "of comment": reader.comments})
    return Table(
        layout.names,
        columns.__getitem__,
        reader.place,
        layout.has_header,
        notes=list(filter(None, notes)),
        skipped=skipped,
    )


class DelimitedReader:
    def __init__(self, data: bytes, layout: Layout) -> None:
        self._data, self._layout = data, layout
        above = list(islice(io.BytesIO(data), layout.start))
        self._offset = sum(map(len, above))
        self.has_quotes, self.comments = True, 0
        self.lines_above = sum(not line.isspace() for line in above) - layout.has_header

    def read(self) -> list[pa.ChunkedArray]:
        try:
            return self.read_tidy() or self.read_strictly()
        except _BadQuotes:
            if self._layout.separator != "\t":
                raise
        self.has_quotes = False  # most programs write TSV without any quoting
        return self.read_strictly()

    def read_tidy(self) -> list[pa.ChunkedArray] | None:
        """None if a row is ragged or a quote does not wrap a whole cell: Arrow would let that swallow rows."""
        separator = self._layout.separator
        edge = rb"[^%b\n]" % separator.encode()
        whole_cells = re.compile(rb'[^"]*+(?:(?<!%b)"[^"]*+(?:""[^"]*+)*+"(?!%b)[^"]*+)*+' % (edge, edge))
        quoted = self._data.find(b'"', self._offset) >= 0
        if quoted and not whole_cells.fullmatch(self._data, self._offset):
            return None
        if separator == SPACES and not self._is_evenly_spaced():
            return None
        names = [str(position) for position in range(len(self._layout.names))]
        try:
            table = arrow_csv.read_csv(
                arrow_reader(memoryview(self._data)[self._offset :]),
                arrow_csv.ReadOptions(column_names=names, block_size=2**24),
                arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
        except pa.ArrowInvalid:
            return None
        return table.columns

    def _is_evenly_spaced(self) -> bool:
        data, start = self._data, self._offset
        at_an_end = data.startswith(b" ", start) or data.endswith(b" ")
        return not at_an_end and all(data.find(odd, start) < 0 for odd in (b"\t", b"  ", b"\n ", b" \n"))

    def read_strictly(self) -> list[pa.ChunkedArray]:
        pieces: list[list[pa.Array]] = [[] for _ in self._layout.names]
        rows = self._rows()
        while batch := [cells for _, cells in islice(rows, _ROWS_AT_ONCE)]:
            for position, piece in enumerate(pieces):
                piece.append(pa.array([cells[position] for cells in batch], pa.large_string()))
        return [pa.chunked_array(piece, pa.large_string()) for piece in pieces]

    def place(self, row: int) -> str:
        return f"line {next(islice(self._rows(), row, None))[0]}"

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with its first line. They are the rows that Arrow finds, where it can read the file."""
        csv.field_size_limit(2**31 - 1)
        layout, width = self._layout, len(self._layout.names)
        reader = csv.reader(
            self._lines(),
            delimiter=layout.separator,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line, self.comments = layout.start + 1, 0
        try:
            for cells in reader:
                if len(cells) == width:
                    yield line, cells
                elif cells and COMMENT.match(cells[0]):
                    self.comments += 1
                elif filled := max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0):
                    if filled > width or len(cells) < width:
                        raise TagboardError(self._ragged(line, len(cells)))
                    yield line, cells
                line = layout.start + reader.line_num + 1
        except csv.Error as error:
            raise _BadQuotes(
                f"line {line} opens a quotation that does not end with its cell. "
                'Wrap the whole cell in quotes, and write each quote inside it twice ("").'
            ) from error

    def _lines(self) -> Iterator[str]:
        stream = io.BytesIO(self._data)
        stream.seek(self._offset)
        separator = self._layout.separator
        if separator == SPACES:
            return (line.decode().replace("\t", " ").strip() + "\n" for line in stream)
        # Spaces beside the quotes of a cell, which would be trimmed anyway.
        padding = re.compile(rf'((?<!")"(?:"")*+|(?:^|[{separator}]) *+"") +(?=[{separator}\n]|$)')
        return (padding.sub(r"\1", line) if '" ' in line else line for line in map(bytes.decode, stream))

    def _ragged(self, line: int, cells: int) -> str:
        width, separator = len(self._layout.names), self._layout.separator
        fix = (
            f"Put quotes around a cell that holds {separator!r}"
            if cells > width
            else "Complete the row, or put quotes around a text that has line breaks"
        )
        return f"line {line} has {cells} cell{'s' * (cells != 1)}, but the table has {width} columns. {fix}."
