"""A node table's rows: ids, texts, labels, times and lists of neighbours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.assemble import joined_texts, strings
from tagboard.data.importing.columns import Columns, listed, no_id_column
from tagboard.data.importing.labels import several_labels
from tagboard.data.importing.layout import Request
from tagboard.data.importing.lists import BRACKETED, items
from tagboard.data.importing.options import Options
from tagboard.data.importing.rows import Origin, PlacedError, Rows, single
from tagboard.data.importing.table import Column, Table, holds_lists, matches, table_of
from tagboard.data.importing.times import looks_like_times
from tagboard.errors import TagboardError

_SAMPLE = 10_000


class NodeTable:
    """Its rows lack the role "id" if the nodes go by the numbers of their rows."""

    def __init__(
        self, origin: Origin, options: Options, *, needs_links: bool = False, only_texts: bool = False
    ) -> None:
        self._origin, self._options = origin, options
        with origin.named_in_errors():
            table = origin.open(Request("nodes", options))
            if not isinstance(table, Table):
                if table.ndim != 1:
                    raise TagboardError(f"the array has the shape {table.shape}. Give a table, or an array of texts.")
                table = table_of({"text": table})
            if not table.names:
                raise TagboardError("there are no nodes.")
            self.columns = Columns(table, "nodes", options)
            self.id_is_guessed = False
            self._choose(needs_links)
            if only_texts:
                self.columns.chosen = {role: self.columns.chosen.get(role, []) for role in ("id", "text")}
            self.rows = self._read()

    def other_ids(self) -> dict[str, Column]:
        """The unused columns that could be ids."""
        free = {self.columns.table.names[at] or str(at + 1): self.columns.peek(at) for at in self.columns.free[:50]}
        plain = {name: cells for name, cells in free.items() if cells is not None and not holds_lists(cells)}
        return {name: cells for name, cells in plain.items() if len(cells.unique()) == len(cells)}

    def links(self, own_ids: Column, ids: Column) -> list[Rows]:
        """An edge for each item of its lists of neighbours."""
        found = []
        for at in self.columns.chosen.get("links", []):
            with self._origin.named_in_errors():
                rows, targets = items(self.columns.table.column(at).take(self.rows.numbers), ids)
            cells = {"source": own_ids.take(rows), "target": targets}
            found.append(Rows(self._origin, self.rows.table, cells, self.rows.numbers[rows], ""))
        return found

    def _choose(self, needs_links: bool) -> None:
        columns, names = self.columns, self.columns.table.names
        if not columns.take("id") and "id" not in columns.named:
            self._guess_id()
        columns.take("label", self._holds_classes)
        columns.take("group")
        columns.take("split")
        columns.take("time", lambda at: (cells := self._sample(at)) is not None and looks_like_times(cells))
        if needs_links and not columns.take("links", self._holds_links):
            raise TagboardError(
                f"no list of neighbours among {listed(names)}. Name it with --links-column, "
                "or give the edges with --edges."
            )
        if "text" not in columns.chosen:
            columns.chosen["text"] = columns.usual("text", "text") or self._title_and_body()
            if not columns.chosen["text"] and any(names[at] for at in columns.free):
                raise TagboardError(
                    f"no text column among {listed(names)}. Name it with --text-column, "
                    'or give --text-column "" for a graph without text.'
                )

    def _guess_id(self) -> None:
        """The edges will show whether the guess is right."""
        columns = self.columns
        if not (found := columns.first("likely_id", self._are_distinct)):
            raise TagboardError(no_id_column(columns.table.names))
        columns.chosen["id"], self.id_is_guessed = found, True

    def _title_and_body(self) -> list[int]:
        """Gephi's `Label` is a node's name, and serves as its text if nothing else does."""
        columns = self.columns
        found = columns.usual("title", "text") + columns.usual("body", "text")
        return found or columns.usual("label", "text", lambda at: columns.keys[at] == "label" and self._holds_names(at))

    def _sample(self, at: int) -> Column | None:
        """The first cells that are filled, unless the column holds lists."""
        cells = self.columns.peek(at)
        if cells is None or holds_lists(cells):
            return None
        return pc.utf8_trim_whitespace(cells.take(pc.indices_nonzero(pc.binary_length(cells))[:_SAMPLE]))

    def _are_distinct(self, at: int) -> bool:
        cells = self._sample(at)
        return cells is not None and len(cells.unique()) > 0.8 * len(cells)

    def _holds_names(self, at: int) -> bool:
        """With few rows, classes may be distinct by chance."""
        cells, table = self._sample(at), self.columns.table
        if cells is None or table.exported is not None or matches(cells, BRACKETED).all():
            return False
        return len(cells) >= (3 if list(table.names[:2]) == ["Id", "Label"] else 10) and self._are_distinct(at)

    def _holds_classes(self, at: int) -> bool:
        if self.columns.keys[at] == "y" and "x" in self.columns.keys and self._sample(self.columns.keys.index("x")):
            return False  # where the node is drawn
        if (cells := self._sample(at)) is None:
            return True
        return len(cells.unique()) > (self.columns.keys[at] == "nodelabels") and not self._holds_names(at)

    def _holds_links(self, at: int) -> bool:
        """A column of single numbers may as well be a count of them."""
        cells = self._sample(at)
        return self.columns.peek(at) is not None if cells is None else not matches(cells, r"\d+(\.0)?").all()

    def _read(self) -> Rows:
        columns, table = self.columns, self.columns.table
        readers = {"text": self._texts, "label": self._labels}
        cells = {
            role: readers.get(role, lambda some: single(columns, some[0]))(some)
            for role, some in columns.chosen.items()
            if some and role != "links"
        }
        if table.exported is None:
            # An accent is one character with its letter, however it was typed: apart, it would split the word.
            cells |= {role: pc.utf8_normalize(cells[role], "NFC") for role in cells.keys() & {"text", "label", "group"}}
        rows = Rows.of(self._origin, columns, cells or {"text": strings([""] * len(table.column(0)))})
        if "id" in cells and table.exported is None:
            (at,) = columns.chosen["id"]
            rows = rows.without(rows.are_empty, "with empty cells")
            if at == 0:
                rows = rows.without(matches(rows["id"], r"(?s)[#%]+\s.*"), "of comment")
            if table.has_header and "text" in cells:
                is_header = pc.and_(
                    pc.equal(rows["id"], table.names[at]),
                    pc.starts_with(rows["text"], table.names[columns.chosen["text"][0]]),
                )
                rows = rows.without(is_header.to_numpy(), "with the header again")
        if not len(rows):
            raise TagboardError("there are no nodes below the header.")
        return rows

    def _texts(self, positions: list[int]) -> Column:
        def text(at: int) -> Column:
            if holds_lists(cells := self.columns.table.column(at)):  # paragraphs, say
                return pc.utf8_trim_whitespace(strings(pc.binary_join(cells, pa.scalar(" ", pa.large_string()))))
            return single(self.columns, at)

        return text(positions[0]) if len(positions) == 1 else joined_texts(map(text, positions))

    def _labels(self, positions: list[int]) -> Column:
        """Lists of one label give that label."""
        table = self.columns.table
        cells = table.column(positions[0])
        if not holds_lists(cells):
            cells = single(self.columns, positions[0])
            names = cells.unique()
            is_listed = matches(names, BRACKETED + "|").all() and matches(names, r"""(?s).*['",].*|.[\d ]+.""").any()
            if self._options.exact_labels or table.exported is not None or not is_listed:
                return cells
        rows, labels = items(cells, None if holds_lists(cells) else strings([]))
        lists = pa.LargeListArray.from_arrays(np.searchsorted(rows, np.arange(len(cells) + 1)), labels.combine_chunks())
        joined = strings(pc.binary_join(lists, pa.scalar(", ", pa.large_string())))
        if not self._options.exact_labels and len(again := rows[1:][np.diff(rows) == 0]):
            raise PlacedError(
                f"{self._origin.title}, {table.place(again[0])}: {several_labels(joined[again[0]].as_py())}"
            )
        return joined
