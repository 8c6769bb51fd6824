"""The one way from tables of nodes and edges to a `Dataset`, whatever their source."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagboard.data.dataset import Dataset
from tagboard.data.draws import text_keys
from tagboard.data.splits import PARTS
from tagboard.errors import TagboardError
from tagboard.schema.dataset import DatasetInfo

type Side = Literal["nodes", "edges"]

PART_NAMES = {
    "train": ("train", "training"),
    "valid": ("valid", "val", "validation", "dev"),
    "test": ("test", "testing"),
}


class RowError(TagboardError):
    """A fault in one row, counted from 0. A caller that read a file can turn the row into a line."""

    def __init__(self, side: Side, row: int, fault: str) -> None:
        super().__init__(f"Row {row} of the {side}: {fault}")
        self.side, self.row, self.fault = side, row, fault


class UnknownEnd(RowError):
    """An edge names a node that is not there."""


@dataclass(frozen=True)
class Tally:
    """The rows that did not become a node or an edge of their own."""

    merged_nodes: int
    merged_edges: int
    self_loops: int
    unknown_ends: int


def part_named(name: str) -> str:
    for part, names in PART_NAMES.items():
        if str(name).lower() in names:
            return part
    raise TagboardError(f"{name!r} is no part of a split. Use train, valid or test.")


def _column(values: Any) -> pa.ChunkedArray:
    if isinstance(values, pa.ChunkedArray):
        return values
    return pa.chunked_array([values if isinstance(values, pa.Array) else pa.array(values)])


def strings(values: Any) -> pa.ChunkedArray:
    """Any column as strings, with "" for what is missing."""
    return _column(values).cast(pa.large_string()).fill_null("")


def as_list(column: pa.ChunkedArray) -> list[str]:
    return column.to_numpy().tolist()


def joined_texts(columns: Iterable[Any]) -> pa.ChunkedArray:
    """A title and an abstract, say, as one text: a full stop goes between them where there is none."""
    nothing, space, stop = (pa.scalar(glue, pa.large_string()) for glue in ("", " ", ". "))
    text, *others = (pc.utf8_trim_whitespace(strings(column)) for column in columns)
    for other in others:
        ended = pc.is_in(pc.utf8_slice_codeunits(text, -1), pa.array(list(".?!:")))
        alone = pc.or_(pc.equal(text, ""), pc.equal(other, ""))
        text = pc.binary_join_element_wise(text, other, pc.if_else(alone, nothing, pc.if_else(ended, space, stop)))
    return text


def assemble(
    info: DatasetInfo,
    nodes: Mapping[str, Any],
    edges: Mapping[str, Any],
    *,
    drop_unknown: bool = False,
    find_sides: bool = False,
) -> tuple[Dataset, Tally]:
    """`nodes` has the column id, and may have text, label, group, split and time (numbers, dates or timestamps).
    `edges` has source and target, which hold ids, and may have split.

    With `find_sides`, the graph has two sides if no node is both a source and a target.
    """
    table = pa.table({role: strings(column) for role, column in nodes.items() if role != "time"})
    times, times_are_dates = _times(nodes["time"]) if "time" in nodes else (None, False)
    if times is not None:
        table = table.append_column("time", pa.array(times, from_pandas=True))
    if "split" in nodes:
        table = table.drop_columns("split").append_column("split", pa.array(_parts(table["split"], "nodes")))
    distinct = _ordered_nodes(table)
    ends = _positions(strings(edges["source"]), strings(edges["target"]), distinct["id"], drop_unknown)
    known = (ends >= 0).all(axis=0)
    usable = known & (ends[0] != ends[1])
    if not usable.any():
        raise TagboardError(
            f"No usable edges: of {len(usable):,} rows, {known.sum():,} join a node to itself "
            f"and {(~known).sum():,} name an unknown node."
        )
    parts = _edge_parts(strings(edges["split"]), usable) if "split" in edges else None
    pairs, edge_parts, edge_reversed = _merged_edges(ends[:, usable], parts, len(distinct))
    labels, class_names = _classes(distinct)
    groups = as_list(distinct["group"]) if "group" in nodes else []
    node_parts = np.where(labels >= 0, distinct["split"].to_numpy(), -1) if "split" in nodes else None
    dataset = Dataset(
        info=info,
        ids=as_list(distinct["id"]),
        texts=as_list(distinct["text"]) if "text" in nodes else [""] * len(distinct),
        edges=pairs,
        labels=labels,
        class_names=class_names,
        groups=groups if any(groups) else None,
        node_parts=node_parts if node_parts is not None and node_parts.max() >= 0 else None,
        edge_parts=edge_parts,
        edge_reversed=edge_reversed,
        times=None if times is None else distinct["time"].to_numpy(),
        times_are_dates=times_are_dates,
        sides=_sides(ends[:, usable], len(distinct)) if find_sides else None,
    )
    return dataset, Tally(
        merged_nodes=len(table) - len(distinct),
        merged_edges=int(usable.sum()) - len(pairs),
        self_loops=int((known & ~usable).sum()),
        unknown_ends=int((~known).sum()),
    )


def _times(values: Any) -> tuple[NDArray | None, bool]:
    """As `Dataset.times` and `Dataset.times_are_dates`. A timestamp without a zone is in UTC."""
    column = _column(values)
    are_dates = pa.types.is_temporal(column.type)
    if are_dates:
        column = column.cast(pa.timestamp("us", "UTC"), safe=False).cast(pa.int64())
    times = column.cast(pa.float64(), safe=False).to_numpy() / (1e6 if are_dates else 1)
    known = np.isfinite(times)
    return (np.where(known, times, np.nan), are_dates) if known.any() else (None, False)


def _ordered_nodes(table: pa.Table) -> pa.Table:
    """In canonical order, with repeated rows merged."""
    ids = table["id"]
    if not len(ids):
        raise TagboardError("There are no nodes.")
    if (row := pc.index(ids, "").as_py()) >= 0:
        raise RowError("nodes", row, "the node has no id.")
    keys = text_keys(as_list(ids))
    order = pc.sort_indices(pa.table({"key": keys, "id": ids}), [("key", "ascending"), ("id", "ascending")])
    order = order.to_numpy()
    ordered_ids = ids.take(order)
    repeats = np.flatnonzero(pc.equal(ordered_ids[1:], ordered_ids[:-1]).to_numpy()) + 1
    if len(repeats):
        later, earlier = table.take(order[repeats]), table.take(order[repeats - 1])
        for role in table.column_names:
            if len(clashes := order[repeats][pc.not_equal(strings(later[role]), strings(earlier[role])).to_numpy()]):
                row = int(clashes.min())
                fault = f"node {_quoted(ids, row)} was listed before with another {role}. Give each node one row."
                raise RowError("nodes", row, fault)
    return table.take(np.delete(order, repeats))


def _positions(source: pa.ChunkedArray, target: pa.ChunkedArray, ids: pa.ChunkedArray, drop_unknown: bool) -> NDArray:
    """[2, rows]: the nodes at the ends of each edge, -1 for an unknown one."""
    both = pa.chunked_array([*source.chunks, *target.chunks], source.type)
    ends = pc.index_in(both, value_set=ids).fill_null(-1).to_numpy().reshape(2, -1)
    if not drop_unknown and len(rows := np.flatnonzero((ends < 0).any(axis=0))):
        row = int(rows[0])
        missing = _quoted(source if ends[0, row] < 0 else target, row)
        raise UnknownEnd("edges", row, f"there is no node {missing}.")
    return ends


def _sides(ends: NDArray, num_nodes: int) -> NDArray | None:
    sides = np.full(num_nodes, -1, np.int8)
    sides[ends[0]] = 0
    if (sides[ends[1]] == 0).any():
        return None
    sides[ends[1]] = 1
    return sides


def _merged_edges(
    ends: NDArray, parts: NDArray | None, num_nodes: int
) -> tuple[NDArray, NDArray | None, NDArray | None]:
    codes = ends.min(axis=0).astype(np.int64) * num_nodes + ends.max(axis=0)
    if parts is not None:
        # Sorting puts an edge's earliest part first, and within that part the forward direction.
        codes = (codes * len(PARTS) + parts) * 2 + (ends[0] > ends[1])
    codes.sort()
    pairs = codes if parts is None else codes // (2 * len(PARTS))
    first = np.concatenate([[True], pairs[1:] != pairs[:-1]])
    edges = np.stack(np.divmod(pairs[first], num_nodes), axis=1)
    if parts is None:
        return edges, None, None
    return edges, (codes[first] // 2 % len(PARTS)).astype(np.int8), codes[first] % 2 == 1


def _classes(nodes: pa.Table) -> tuple[NDArray, list[str]]:
    if "label" not in nodes.column_names:
        return np.full(len(nodes), -1, np.int64), []
    names = sorted(set(nodes["label"].unique().to_pylist()) - {""})
    labels = pc.index_in(nodes["label"], value_set=pa.array(names, pa.large_string()))
    return labels.fill_null(-1).to_numpy().astype(np.int64), names


def _parts(column: pa.ChunkedArray, side: Side) -> NDArray:
    """int8: positions in `PARTS`, -1 where the cell is empty."""
    meaning = {"": -1} | {name: PARTS.index(part) for part, names in PART_NAMES.items() for name in names}
    found = pc.index_in(pc.utf8_lower(column), value_set=pa.array(list(meaning))).fill_null(-1).to_numpy()
    if (found < 0).any():
        row = int(found.argmin())
        raise RowError(side, row, f"the split is {_quoted(column, row)}. Use train, valid or test.")
    return np.array(list(meaning.values()), np.int8)[found]


def _edge_parts(column: pa.ChunkedArray, usable: NDArray) -> NDArray | None:
    parts = _parts(column, "edges")
    if (parts[usable] < 0).all():
        return None
    if len(rows := np.flatnonzero(usable & (parts < 0))):
        raise RowError("edges", int(rows[0]), "the split is empty. Give every edge train, valid or test.")
    return parts[usable]


def _quoted(column: pa.ChunkedArray, row: int) -> str:
    return repr(column[row].as_py()[:200])
