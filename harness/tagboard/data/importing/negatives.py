"""Pairs that are given as no edges: rows marked 0, tables of pairs, and arrays with a list for each edge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagboard.data.assemble import PART_NAMES, strings
from tagboard.data.dataset import Dataset
from tagboard.data.export import NEGATIVE_LISTS
from tagboard.data.given_negatives import with_lists, with_pool
from tagboard.data.importing.edges import read_pairs
from tagboard.data.importing.ids import locate
from tagboard.data.importing.layout import Request
from tagboard.data.importing.rows import Origin, Rows, counted, stacked
from tagboard.data.importing.table import Column, Table, array_table, matches, table_of
from tagboard.errors import TagboardError

_HELD_OUT = ("valid", "test")


class Negatives:
    def __init__(self, origins: Sequence[Origin], pairs: list[Rows], request: Request) -> None:
        self._pairs, self._request = pairs, request
        self.files: list[Rows] = []
        self.repairs: list[str] = []
        self.edges = [rows.without(_marked(rows, "0")) for rows in pairs]
        """The rows of `pairs` that are edges."""
        self._pools = [rows.take(np.flatnonzero(zeros)) for rows in pairs if (zeros := _marked(rows, "0")).any()]
        self._lists: dict[str, tuple[str, Column, NDArray]] = {}
        """By part: where they are from, the distinct ids, and [P, K, 2] positions among those."""
        if marked := sum(map(len, self._pools)):
            self.repairs.append(
                f"{counted(marked, 'row')} marked 0 {'is not an edge' if marked == 1 else 'are not edges'}"
            )
        for origin in origins:
            self._read(origin)
        for rows in pairs:
            if rows.table.exported is not None and NEGATIVE_LISTS in rows.table.names:
                self._read_exported_lists(rows)

    def mentioned(self) -> Iterator[Column]:
        yield from (rows[end] for rows in self.files for end in ("source", "target"))
        yield from (ids for _, ids, _ in self._lists.values())

    def attached(self, dataset: Dataset) -> Dataset:
        if not self._pools and not self._lists:
            return dataset
        if dataset.edge_parts is None:
            if self.files or self._lists:
                raise TagboardError("Negatives belong to a given split. Name its parts, as in --edges test=FILE.")
            return dataset
        ids = strings(pa.array(dataset.ids, pa.large_string()))
        for part in _HELD_OUT:
            if len(pool := self._pool(part, ids)):
                dataset = with_pool(dataset, part, pool)
            if part in self._lists:
                dataset = self._with_lists(dataset, part, ids)
        held_out = sum(len(rows) for part in _HELD_OUT for rows in _in_part(self._pools, part))
        if unused := sum(map(len, self._pools)) - held_out:
            self.repairs.append(f"{counted(unused, 'negative')} not used: for training, models draw their own")
        return dataset

    def _read(self, origin: Origin) -> None:
        options = replace(self._request.options, edge_split_column=None, edge_label_column=None, adjacency=False)
        request = replace(self._request, options=options)
        with origin.named_in_errors():
            opened = origin.open(request)
            if not isinstance(opened, Table) and opened.ndim == 3:
                if opened.shape[2] != 2 or not opened.size:
                    raise TagboardError(
                        f"the array has the shape {opened.shape}, but lists of negatives are [P, K, 2]."
                    )
                distinct, positions = np.unique(opened, return_inverse=True)
                self._add_lists(origin.title, str(origin.part), table_of({"ids": distinct}).column(0), positions)
                return
            table = opened if isinstance(opened, Table) else array_table(opened)
        rows = read_pairs(origin, table, request, are_negatives=True)
        if (edges := _marked(rows, "1")).any():
            raise rows.fault(
                int(edges.argmax()), "this pair is marked as an edge. Give a file of both kinds with --edges."
            )
        self.files.append(rows)
        self._pools.append(rows)

    def _read_exported_lists(self, rows: Rows) -> None:
        for part in _HELD_OUT:
            for members in _in_part([rows], part):
                lists = (
                    rows.table.column(list(rows.table.names).index(NEGATIVE_LISTS)).take(members.numbers).drop_null()
                )
                if len(lists):
                    ends = pc.list_flatten(lists).combine_chunks().dictionary_encode()
                    self._add_lists(
                        rows.origin.title,
                        part,
                        strings(ends.dictionary),
                        ends.indices.to_numpy().reshape(len(lists), -1, 2),
                    )

    def _add_lists(self, title: str, part: str, ids: Column, positions: NDArray) -> None:
        if part not in _HELD_OUT or part in self._lists:
            raise TagboardError("give one array of lists for the valid part at most, and one for the test part.")
        self._lists[part] = title, ids, positions

    def _pool(self, part: str, ids: Column) -> NDArray:
        pools = [np.empty((0, 2), int)]
        for rows in _in_part(self._pools, part):
            pairs = _ends([rows], ids)
            if (unknown := (pairs < 0).any(axis=1)).any():
                if not self._request.options.drop_unknown:
                    row = int(unknown.argmax())
                    missing = rows["source" if pairs[row, 0] < 0 else "target"][row].as_py()
                    raise rows.fault(
                        row, f"there is no node {missing[:200]!r}, which this negative names. Add it to the nodes."
                    )
                self.repairs.append(
                    f"{counted(int(unknown.sum()), f'{part} negative')} dropped for naming an unknown node"
                )
            pools.append(pairs[~unknown])
        return np.concatenate(pools)

    def _with_lists(self, dataset: Dataset, part: str, ids: Column) -> Dataset:
        title, distinct, positions = self._lists[part]
        sources = _in_part(self._pairs, part)
        if len(positions) != sum(map(len, sources)):
            sources = _in_part(self.edges, part)
        if len(positions) != (size := sum(map(len, sources))):
            raise TagboardError(
                f"{title} has {counted(len(positions), 'list')}, but the {part} edges have {counted(size, 'row')}. "
                "Row p of the array must hold the negatives of row p of the edges."
            )
        positives, lists = _ends(sources, ids), locate(distinct, ids)[positions]
        kept = (positives >= 0).all(axis=1) & ~np.concatenate([_marked(rows, "0") for rows in sources])
        if (lists[kept] < 0).any():
            missing = distinct[int(positions[kept][lists[kept] < 0][0])].as_py()
            raise TagboardError(f"{title}: there is no node {missing!r}, which a list names. Add it to the nodes.")
        if dropped := size - int(dataset.in_part(part).sum()):
            self.repairs.append(f"{counted(dropped, f'{part} list')} of negatives dropped with their rows")
        return with_lists(dataset, part, positives[kept], lists[kept]) if dropped < size else dataset


def _marked(rows: Rows, mark: str) -> NDArray:
    return pc.equal(rows["edge_label"], mark).to_numpy() if "edge_label" in rows.cells else np.zeros(len(rows), bool)


def _in_part(sources: Sequence[Rows], part: str) -> list[Rows]:
    members = ((rows, matches(rows["split"], "|".join(PART_NAMES[part]))) for rows in sources)
    return [rows.without(~inside) for rows, inside in members if inside.any()]


def _ends(sources: Sequence[Rows], ids: Column) -> NDArray:
    return np.column_stack([locate(stacked(sources, end), ids) for end in ("source", "target")])
