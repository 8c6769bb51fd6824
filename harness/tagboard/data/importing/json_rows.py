"""JSON Lines, and JSON documents that hold records."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from tagboard.data.assemble import Side
from tagboard.data.importing.columns import plain, roles_named
from tagboard.data.importing.layout import Request
from tagboard.data.importing.table import Table, numbered, table_of, typed_table
from tagboard.errors import TagboardError

JSON_START = re.compile(rb'(\s*+(#|//).*+)*+\s*+((\[\s*)?\{\s*["}]|\[\s*(\[|"|\d+\s*,))')
_MAX_KEYS = 10_000
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)  # ids stay as written
_FRACTION = re.compile(r"-?\d\.\d{2,}(e-?\d+)?")


def json_table(data: bytes, request: Request) -> Table:
    lines = [(number, line) for number, line in enumerate(io.BytesIO(data), 1) if not line.isspace()]
    rows = [(number, line) for number, line in lines if not line.startswith((b"#", b"//"))]
    if (
        len(rows) > 1
        and rows[0][1].rstrip().endswith((b"}", b"]"))
        and not rows[1][1].lstrip().startswith((b",", b"]"))
    ):
        table = _rows((_parsed(line.rstrip(), number) for number, line in rows), lambda row: f"line {rows[row][0]}")
    else:
        table = _document(_parsed(data[data.find(rows[0][1]) :], rows[0][0]), request)
    table.skipped = Counter({"of comment": len(lines) - len(rows)})
    return table


def _document(document: Any, request: Request) -> Table:
    def place(row: int) -> str:
        return f"record {row + 1}"

    side = request.side
    if isinstance(document, list):
        return _rows(document, place)
    if (records := _part_of_graph(document, side)) is not None:
        table = _rows((record.get("data", record) if isinstance(record, dict) else record for record in records), place)
        table.is_graph = True
        return table
    values = list(document.values())
    if roles_named(list(document), side, request.options) and len(document) < 100:
        if all(isinstance(value, dict) for value in values):  # as pandas writes a frame
            index = list(values[0])
            return table_of({"": index} | {name: list(map(cells.get, index)) for name, cells in document.items()})
        if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return table_of(document)
        return _rows([document], place)
    if side == "edges":
        return table_of({"source": list(document), "neighbours": values}, roles={"neighbours": 1}, place=place)
    rows = ((value if isinstance(value, dict) else {"text": value}) | {"id": key} for key, value in document.items())
    return _rows(rows, place)


def _part_of_graph(document: dict[str, Any], side: Side) -> list[Any] | None:
    """Of a node-link document, as networkx, D3 and Cytoscape write them."""
    graph = document.get("elements", document)
    if not isinstance(graph, dict) or not isinstance(graph.get("nodes"), list):
        return None
    if not isinstance(edges := graph.get("edges", graph.get("links")), list):
        raise TagboardError("the document has 'nodes', but no list of 'edges' or 'links'. Save it as node-link data.")
    if side == "edges":
        return edges
    nodes, are_records = graph["nodes"], all(isinstance(each, dict) for each in (*graph["nodes"], *edges))
    are_counted = are_records and all(str(edge.get("source")).isdecimal() for edge in edges)  # as in D3
    return [{"id": str(at)} | node for at, node in enumerate(nodes)] if are_counted else nodes


def _rows(records: Iterable[Any], place: Callable[[int], str]) -> Table:
    names: dict[str, str] = {}
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    by_key: dict[str, list[Any]] = {}
    size, kind = 0, None
    for record in records:
        kind = kind or type(record)
        if not isinstance(record, kind):
            raise TagboardError(f"{place(size)} is not a JSON {'object' if kind is dict else 'value like the first'}.")
        for key, value in _cells(record):
            if (column := by_key.get(key)) is None:
                column = by_key[key] = columns[names.setdefault(plain(key), key)]
            if len(column) != size:
                if len(column) > size:
                    raise TagboardError(f"{place(size)} has the key {key!r} in two spellings. Keep one.")
                column.extend([None] * (size - len(column)))
            column.append(value)
        size += 1
        if len(columns) > _MAX_KEYS:
            raise TagboardError(f"there are over {_MAX_KEYS:,} different keys. Write one JSON object per row.")
    values = [column + [None] * (size - len(column)) for column in columns.values()]
    return typed_table(list(columns), values.__getitem__, place=place, has_header=kind is not list)


def _cells(record: Any) -> Iterable[tuple[str, Any]]:
    """An object inside a record gives a column for each of its keys, such as `related.also_bought`."""
    if not isinstance(record, dict):
        yield from zip(numbered(len(record)), record, strict=True) if isinstance(record, list) else [("text", record)]
        return
    for key, value in record.items():
        if isinstance(value, dict) and not plain(key).endswith("index"):  # whose keys are words
            yield from ((f"{key}.{inner}", cell) for inner, cell in value.items())
        elif isinstance(value, list) and len(value) > 16 and _FRACTION.fullmatch(str(value[0])):
            yield key, {}  # an embedding is not worth keeping
        else:
            yield key, value


def _parsed(text: bytes, first_line: int) -> Any:
    try:
        return _JSON.decode(text.decode())
    except json.JSONDecodeError as error:
        raise TagboardError(
            f"line {first_line + error.lineno - 1} is not valid JSON ({error.msg}). Write one object per line."
        ) from error
    except RecursionError as error:
        raise TagboardError(f"line {first_line} is nested too deeply. Write one flat object per line.") from error
