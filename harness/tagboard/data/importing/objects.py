"""Datasets from Python. Each function takes the options of `tagboard data add` as keywords."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tagboard.data.assemble import PART_NAMES, as_list, part_named
from tagboard.data.dataset import Dataset
from tagboard.data.importing.graphs import graph_table, matrix_table
from tagboard.data.importing.importer import import_graph
from tagboard.data.importing.layout import Request
from tagboard.data.importing.nodes import NodeTable
from tagboard.data.importing.options import Options
from tagboard.data.importing.rows import Origin
from tagboard.data.importing.table import Table, attributes, typed_table
from tagboard.data.store import named
from tagboard.errors import TagboardError, did_you_mean
from tagboard.progress import say

DEFAULT_NAME = "my-graph"
_KEYWORDS = [field.name for field in fields(Options)]
_FLAG = re.compile("--(" + "|".join(_KEYWORDS).replace("_", "-") + r')\b( (?=")|=[^\s;]*[^\s;.,])?')
_MASKS = {"train_mask": "train", "val_mask": "valid", "valid_mask": "valid", "test_mask": "test"}

type Files = str | PathLike | Sequence[str | PathLike]


def from_files(
    nodes: Files | None = None,
    edges: Files | Mapping[str, Files] | None = None,
    *,
    graph: str | PathLike | None = None,
    negatives: Mapping[str, Files] | None = None,
    name: str = DEFAULT_NAME,
    **options: Any,
) -> Dataset:
    """Reads the files that `tagboard data add` reads. `edges` and `negatives` may map the parts of a split to files."""

    def origins(files: Any, part: str | None = None) -> list[Origin]:
        if isinstance(files, Mapping):
            return [origin for key, some in files.items() for origin in origins(some, part_named(key))]
        return [
            Origin.file(Path(path), part) for path in ([files] if isinstance(files, str | PathLike) else files or ())
        ]

    whole = origins(graph)
    return _imported(name, options, origins(nodes) or whole, whole + origins(edges), origins(negatives))


def from_frames(
    nodes: Any = None,
    edges: Any = None,
    *,
    negatives: Mapping[str, Any] | None = None,
    name: str = DEFAULT_NAME,
    **options: Any,
) -> Dataset:
    """From pandas, Polars or Arrow tables, or dicts of columns. A pandas index counts as a column.

    `edges` may also be an array or a sparse matrix. It and `negatives` may map the parts of a split to such.
    """

    def origins(title: str, given: Any) -> list[Origin]:
        parts = {name for names in PART_NAMES.values() for name in names}
        if isinstance(given, Mapping) and (given.keys() <= parts or title == "negatives"):
            return [Origin(f"The {key} {title}", _opener(frame), part_named(key)) for key, frame in given.items()]
        return [] if given is None else [Origin(f"The {title}", _opener(given))]

    return _imported(name, options, origins("nodes", nodes), origins("edges", edges), origins("negatives", negatives))


def from_networkx(graph: Any, *, name: str = DEFAULT_NAME, **options: Any) -> Dataset:
    """Attributes are the columns, and a node's id is `str(node)`. Directions and parallel edges are merged."""
    nodes, edges = (
        Origin(f"The {side}", lambda request: graph_table(graph, request.side)) for side in ("nodes", "edges")
    )
    return _imported(name, options, [nodes], [edges], [])


def from_pyg(
    data: Any,
    texts: Sequence[str] | Mapping[int, str] | None = None,
    *,
    class_names: Sequence[str] | Mapping[int, str] | None = None,
    name: str = DEFAULT_NAME,
    **options: Any,
) -> Dataset:
    """A node's id is its number in `data`. `texts` defaults to `data.raw_texts`, `raw_text`, `texts` or `text`.

    `y` gives the labels (negative or NaN for none), and the three masks give the node split.
    """
    for attribute in ("raw_texts", "raw_text", "texts", "text"):
        texts = getattr(data, attribute, None) if texts is None else texts
    if texts is None or isinstance(texts, str):
        raise TagboardError("The graph has no texts. Pass `texts`, a string for each node.")
    if getattr(data, "edge_index", None) is None:
        raise TagboardError("The graph has no `edge_index`. Pass a homogeneous `Data` that has one.")
    size = len(texts)
    for key in ("x", "y", *_MASKS):
        if getattr(data, key, None) is not None and len(data[key]) != size:
            raise TagboardError(f"There are {size:,} texts, but `{key}` has {len(data[key]):,} rows.")
    nodes = {"id": np.arange(size), "text": _in_order(texts, "texts")}
    if getattr(data, "y", None) is not None:
        nodes["label"] = _labels(
            _vector(data, "y"), None if class_names is None else _in_order(class_names, "class_names")
        )
    masks = {key: _vector(data, key).astype(bool) for key in _MASKS if getattr(data, key, None) is not None}
    if masks:
        if (np.sum(list(masks.values()), axis=0) > 1).any():
            raise TagboardError(f"Some nodes are in more than one of {', '.join(masks)}. Put each in one at most.")
        nodes["split"] = np.select(list(masks.values()), [_MASKS[key] for key in masks], "")
    ends = _array(data.edge_index)
    if ends.ndim != 2 or 2 not in ends.shape:
        raise TagboardError(f"`edge_index` has the shape {ends.shape}. It must be [2, E].")
    source, target = ends if len(ends) == 2 else ends.T
    settled: dict[str, Any] = {"exact_labels": True} | ({"label_column": "label"} if "label" in nodes else {})
    return from_frames(nodes, {"source": source, "target": target}, name=name, **(settled | options))


def read_nodes(source: Any, **options: Any) -> tuple[list[str], list[str]]:
    """The ids and texts in a file or a table, as `data add` reads them. Without ids, rows count from 0."""
    is_file = isinstance(source, str | PathLike)
    origin = Origin.file(Path(source)) if is_file else Origin("The nodes", _opener(source))
    rows = NodeTable(origin, _options(options), only_texts=True).rows
    ids = as_list(rows["id"]) if "id" in rows.cells else [str(row) for row in range(len(rows))]
    texts: dict[str, str] = {}
    for row, (id_, text) in enumerate(zip(ids, as_list(rows["text"]), strict=True)):
        if not id_ or texts.setdefault(id_, text) != text:
            raise rows.fault(
                row, f"node {id_[:200]!r} was listed before with another text." if id_ else "the node has no id."
            )
    return list(texts), list(texts.values())


def _in_order(values: Any, name: str) -> Any:
    """A mapping goes by number, not by the order of its keys."""
    if not isinstance(values, Mapping):
        return values
    by_number = {str(key): value for key, value in values.items()}
    if missing := [number for number in range(len(values)) if str(number) not in by_number]:
        raise TagboardError(
            f"`{name}` is a dict without the key {missing[0]}. Pass a list, or a dict by number from 0."
        )
    return [by_number[str(number)] for number in range(len(values))]


def _array(values: Any) -> NDArray:
    try:
        return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    except (ValueError, TypeError) as error:
        raise TagboardError(f"That {type(values).__name__} cannot be read as an array ({error}).") from error


def _vector(data: Any, key: str) -> np.ndarray:
    values = _array(data[key])
    if values.size != len(values):
        raise TagboardError(f"`{key}` has the shape {values.shape}. Keep one value per node: `data.{key}[:, 0]`, say.")
    return values.ravel()


def _labels(y: np.ndarray, class_names: Sequence[str] | None) -> Any:
    if y.dtype.kind not in "biuf":
        return y
    numbers = np.where(y >= 0, y, -1).astype(np.int64)
    if (numbers != y)[y >= 0].any():
        raise TagboardError("`y` holds fractions, not classes. Give class numbers, or delete it for links only.")
    labels = pa.array(numbers, mask=numbers < 0)
    if class_names is not None and not numbers.max() < len(class_names) == len(set(class_names)):
        raise TagboardError(
            f"`y` goes up to {numbers.max()}, so `class_names` needs {numbers.max() + 1} different names."
        )
    return labels if class_names is None else pa.array(list(class_names)).take(labels)


def _opener(frame: Any) -> Callable[[Request], Table | NDArray]:
    return lambda request: _opened(frame, request)


def _opened(frame: Any, request: Request) -> Table | NDArray:
    if hasattr(frame, "tocoo"):
        return matrix_table(frame.tocoo(), 0)
    if hasattr(frame, "to_frame"):
        frame = frame.to_frame(frame.name or "text")
    if hasattr(frame, "reset_index"):
        columns = list(frame.items())
        for level, name in enumerate(frame.index.names):
            index = frame.index.get_level_values(level)
            says_more = request.side == "nodes" and not np.array_equal(index, np.arange(len(index)))
            if name not in frame.columns and (name is not None or says_more):
                columns.append(("" if name is None else name, index.to_series()))
    elif hasattr(frame, "__arrow_c_stream__"):
        table = pa.table(frame)
        columns = list(zip(table.column_names, table.columns, strict=True))
    elif isinstance(frame, Mapping):
        columns = list(frame.items())
    elif isinstance(frame, list | tuple) and frame and isinstance(frame[0], Mapping):
        columns = list(attributes(frame).items())
    elif isinstance(frame, list | tuple) or hasattr(frame, "__array__"):
        return _array(frame)
    else:
        raise TagboardError(f"they must be a data frame or a dict of columns, not a {type(frame).__name__}.")
    if not all(hasattr(column, "__len__") and not isinstance(column, str) for _, column in columns):
        raise TagboardError("each value of the dict must be a column, with a cell for each row.")
    if len({len(column) for _, column in columns}) > 1:
        raise TagboardError("the columns have different lengths.")
    keys = next((list(column) for _, column in columns if isinstance(column, Mapping)), [])  # as `to_dict()` gives
    cells = [list(map(column.get, keys)) if isinstance(column, Mapping) else column for _, column in columns]
    return typed_table([str(name) for name, _ in columns], cells.__getitem__, place=lambda row: f"position {row}")


def _options(given: dict[str, Any]) -> Options:
    for keyword in sorted(given.keys() - set(_KEYWORDS)):
        hint = did_you_mean(f"{keyword}_column" if f"{keyword}_column" in _KEYWORDS else keyword, _KEYWORDS)
        raise TypeError(f"There is no option '{keyword}'.{hint}")
    return Options(**given)


def _imported(name: str, options: dict[str, Any], *origins: list[Origin]) -> Dataset:
    try:
        dataset, account = import_graph(named(name), _options(options), *origins)
    except TagboardError as error:
        raise TagboardError(_FLAG.sub(_as_keyword, str(error))) from None
    say(_FLAG.sub(_as_keyword, "\n".join(account)))
    return dataset


def _as_keyword(flag: re.Match[str]) -> str:
    keyword, value = flag[1].replace("-", "_"), flag[2]
    if value:
        return (
            f"{keyword}={value[1:] if keyword == 'first_id' else repr(value[1:])}" if value[0] == "=" else f"{keyword}="
        )
    return f"`{keyword}=True`" if keyword == "header" or getattr(Options, keyword) is False else f"`{keyword}`"
