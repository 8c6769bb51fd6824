"""From a user's tables to a dataset, and an account of what became of their rows."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.assemble import RowError, Tally, UnknownEnd, assemble, strings
from tagboard.data.dataset import Dataset
from tagboard.data.importing import account
from tagboard.data.importing.edges import read_pairs
from tagboard.data.importing.ids import advice, as_integers, counting, locate
from tagboard.data.importing.labels import MISSING_MARKS, checked_labels
from tagboard.data.importing.layout import Request
from tagboard.data.importing.negatives import Negatives
from tagboard.data.importing.nodes import NodeTable
from tagboard.data.importing.numbering import name_matrix_rows, number_nodes
from tagboard.data.importing.options import Options
from tagboard.data.importing.rows import ENDS, Origin, Rows, placed, stacked
from tagboard.data.importing.table import Column, Table, array_table, matches
from tagboard.data.importing.times import read_times
from tagboard.errors import TagboardError
from tagboard.schema.dataset import DatasetInfo


def import_graph(
    info: DatasetInfo,
    options: Options,
    nodes: Sequence[Origin],
    edges: Sequence[Origin],
    negatives: Sequence[Origin] = (),
) -> tuple[Dataset, list[str]]:
    """The dataset, and the lines of the account."""
    if not nodes and not edges:
        raise TagboardError("There is nothing to import. Give --nodes and --edges, or --graph.")
    tables = [NodeTable(origin, options, needs_links=not edges) for origin in nodes]
    node_rows = [table.rows for table in tables]
    are_numbered = any("id" not in rows.cells for rows in node_rows)
    ids = counting(0, sum(map(len, node_rows)) + 1) if are_numbered else stacked(node_rows, "id") if nodes else None
    request = Request("edges", options, ids)
    pairs = [read_pairs(origin, _edge_table(origin, request), request) for origin in edges]
    if are_numbered:
        number_nodes(tables, pairs, options)
        ids = stacked(node_rows := [table.rows for table in tables], "id")
    for rows in pairs:
        name_matrix_rows(rows, ids)
    links = [rows for table in tables for rows in table.links(table.rows["id"], ids)]
    given = Negatives(negatives, pairs, replace(request, ids=ids))
    edge_rows = [*given.edges, *links]

    with placed(nodes=node_rows, edges=edge_rows):
        node_columns = _node_columns(node_rows, options) if nodes else {"id": _mentioned(pairs, given)}
        dataset, tally = _assembled(info, options, node_columns, edge_rows, tables, are_links=not edges)
    dataset = given.attached(dataset)
    exported = [rows.table.exported for rows in pairs if rows.table.exported]
    if options.hide_validation_edges or any(recorded.get("hide_validation_edges") for recorded in exported):
        if dataset.edge_parts is not None and not dataset.in_part("valid").any():
            raise TagboardError("The given split has no validation edges to hide. Leave out --hide-validation-edges.")
        dataset = replace(dataset, hide_validation_edges=True)

    sources = [*node_rows, *pairs, *given.files]
    repairs = [*given.repairs, *account.repairs(tally)]
    about = {key: value for key in ("description", "credit", "license") if (value := getattr(options, key))}
    record = [f"{line}." for line in (*account.skips(sources), *repairs)]
    dataset = replace(dataset, info=info.model_copy(update=about | {"repairs": record}))
    first_ids = node_columns["id"][: account.SHOWN_NODES].to_pylist()
    return dataset, [*(rows.described() for rows in sources), *repairs, *account.findings(dataset, first_ids)]


def _edge_table(origin: Origin, request: Request) -> Table:
    with origin.named_in_errors():
        opened = origin.open(request)
        return opened if isinstance(opened, Table) else array_table(opened)


def _mentioned(pairs: list[Rows], given: Negatives) -> Column:
    """Without a node table, the nodes are those that any pair names."""
    columns = [*(rows[end] for rows in pairs for end in ENDS), *given.mentioned()]
    columns += [rows.table.lone_nodes for rows in pairs if rows.table.lone_nodes is not None]
    ids = strings(pa.chunked_array([chunk for column in columns for chunk in column.chunks]).unique())
    is_mark = pc.is_in(pc.utf8_lower(ids), pa.array(["none", *MISSING_MARKS])).to_numpy()
    if is_mark.any() and matches(ids.filter(~is_mark), r"[\d.e+]*").all():  # among numbers, NaN is no node's name
        ids = ids.filter(~is_mark)
    ids = ids.filter(pc.not_equal(ids, ""))
    integers = strings(as_integers(ids).unique())
    return integers if len(integers) < len(ids) else ids


def _node_columns(sources: list[Rows], options: Options) -> dict[str, Column]:
    columns = {role: stacked(sources, role) for role in dict.fromkeys(role for rows in sources for role in rows.cells)}
    if is_exported := all(rows.table.exported is not None for rows in sources):
        options = replace(options, exact_labels=True)
    if "label" in columns:
        columns["label"] = checked_labels(columns["label"], options)
    if "time" in columns:
        columns["time"] = read_times(columns["time"], options.date_order, keep_numbers=is_exported)
    return columns


def _assembled(
    info: DatasetInfo,
    options: Options,
    nodes: dict[str, Column],
    sources: list[Rows],
    tables: list[NodeTable],
    *,
    are_links: bool,
) -> tuple[Dataset, Tally]:
    roles = [*ENDS, "split"] if any("split" in rows.cells for rows in sources) else ENDS
    edges = {role: stacked(sources, role) for role in roles}
    ends = pa.chunked_array([*edges["source"].chunks, *edges["target"].chunks], pa.large_string())
    _check_guessed_ids(tables, ends)
    find_sides = all((rows.table.exported or {}).get("two_sides", True) for rows in sources)
    try:
        return assemble(info, nodes, edges, find_sides=find_sides)
    except UnknownEnd:
        ids = nodes["id"]
    found = locate(ends, ids)
    unknown = found < 0
    if unknown.any() and not options.drop_unknown:
        lost = unknown.reshape(2, -1)
        row, count = int(lost.any(axis=0).argmax()), int(lost.any(axis=0).sum())
        missing = edges[ENDS[lost[:, row].argmax()]][row].as_py()[:200]
        others = tables[0].other_ids() if len(tables) == 1 else {}
        raise RowError(
            "edges",
            row,
            f"there is no node {missing!r} (edges with an unknown node: {count:,} of {lost.shape[1]:,}). "
            + advice(ends, unknown, ids, others, are_links=are_links),
        )
    some_match_as_numbers = pc.sum(pc.is_in(ends, ids)).as_py() < (~unknown).sum()
    if some_match_as_numbers and len((integers := as_integers(ids)).unique()) == len(ids.unique()):
        nodes["id"] = ids = integers
    ends = strings(ids.take(pa.array(found, mask=unknown)))
    edges |= {"source": ends[: len(ends) // 2], "target": ends[len(ends) // 2 :]}
    return assemble(info, nodes, edges, drop_unknown=True, find_sides=find_sides)


def _check_guessed_ids(tables: list[NodeTable], ends: Column) -> None:
    if len(tables) > 1 or not tables or not tables[0].id_is_guessed:
        return
    (table,) = tables
    distinct, guess = strings(ends.unique()), table.columns.chosen["id"][0]
    if (locate(distinct, table.rows["id"]) >= 0).all():
        for name, column in table.other_ids().items():
            if (locate(distinct, column) >= 0).all() and not column.equals(table.columns.table.column(guess)):
                raise TagboardError(
                    f"{table.rows.origin.title}: the edges fit both column {guess + 1} and {name!r}. "
                    "Choose with --id-column."
                )
