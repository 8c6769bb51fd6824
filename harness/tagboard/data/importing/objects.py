"""Datasets from Python. Each function takes the options of `tagboard data add` as keywords."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tagboard.data.dataset import Dataset
from tagboard.data.importing.importer import Origin, import_graph
from tagboard.data.importing.options import Options
from tagboard.data.importing.table import typed_table
from tagboard.data.store import named
from tagboard.errors import TagboardError, did_you_mean
from tagboard.progress import say

DEFAULT_NAME = "my-graph"
_KEYWORDS = [field.name for field in fields(Options)]
_FLAG = re.compile("--(" + "|".join(_KEYWORDS).replace("_", "-") + r')\b( (?=")|=\S+(?=;))?')
_MASKS = {"train_mask": "train", "val_mask": "valid", "valid_mask": "valid", "test_mask": "test"}


def from_files(nodes: str | PathLike, edges: str | PathLike, *, name: str = DEFAULT_NAME, **options: Any) -> Dataset:
    """Reads the files that `tagboard data add` reads."""
    chosen = _options(options)
    return _imported(name, Origin.file(Path(nodes), chosen), Origin.file(Path(edges), chosen), options=chosen)


def from_frames(nodes: Any, edges: Any, *, name: str = DEFAULT_NAME, **options: Any) -> Dataset:
    """From pandas, Polars or Arrow tables, or dicts of columns. A named pandas index counts as a column."""
    return _imported(name, _frame("The nodes", nodes), _frame("The edges", edges), options=_options(options))


def from_networkx(graph: Any, *, name: str = DEFAULT_NAME, **options: Any) -> Dataset:
    """Attributes are the columns, and a node's id is `str(node)`. Directions and parallel edges are merged."""
    links = list(graph.edges(data=True))
    ids = {node: str(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise TagboardError("Two nodes are the same as strings, as 1 and '1' are. Relabel one of them.")
    nodes = _attributes([data for _, data in graph.nodes(data=True)]) | {"(node)": list(ids.values())}
    edges = _attributes([data for _, _, data in links])
    edges |= {"(from)": [ids[link[0]] for link in links], "(to)": [ids[link[1]] for link in links]}
    keys = {"id_column": "(node)", "source_column": "(from)", "target_column": "(to)"}
    return from_frames(nodes, edges, name=name, **(keys | options))


def from_pyg(
    data: Any,
    texts: Sequence[str] | None = None,
    *,
    class_names: Sequence[str] | None = None,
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
    nodes = {"id": np.arange(size), "text": texts}
    if getattr(data, "y", None) is not None:
        nodes["label"] = _labels(_vector(data, "y"), class_names)
    masks = {key: _vector(data, key).astype(bool) for key in _MASKS if getattr(data, key, None) is not None}
    if masks:
        if (np.sum(list(masks.values()), axis=0) > 1).any():
            raise TagboardError(f"Some nodes are in more than one of {', '.join(masks)}. Put each in one at most.")
        nodes["split"] = np.select(list(masks.values()), [_MASKS[key] for key in masks], "")
    source, target = data.edge_index.cpu().numpy()
    return from_frames(nodes, {"source": source, "target": target}, name=name, **({"exact_labels": True} | options))


def _vector(data: Any, key: str) -> np.ndarray:
    values = np.asarray(data[key].cpu() if hasattr(data[key], "cpu") else data[key])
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


def _attributes(records: list[Mapping[Any, Any]]) -> dict[str, Iterable[Any]]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {str(key): [record.get(key) for record in records] for key in keys}


def _frame(title: str, frame: Any) -> Origin:
    if hasattr(frame, "reset_index"):
        frame = frame.reset_index(drop=frame.index.name in (None, *frame.columns))
    elif hasattr(frame, "__arrow_c_stream__"):
        frame = pa.table(frame)
        frame = dict(zip(frame.column_names, frame.columns, strict=True))
    if not hasattr(frame, "items"):
        raise TagboardError(f"{title} must be a data frame or a dict of columns, not a {type(frame).__name__}.")
    named_columns = list(frame.items())
    if len({len(column) for _, column in named_columns}) > 1:
        raise TagboardError(f"{title} have columns of different lengths.")
    table = typed_table(
        [str(name) for name, _ in named_columns], lambda at: named_columns[at][1], lambda row: f"position {row}"
    )
    return Origin(title, lambda wanted, ids: table)


def _options(given: dict[str, Any]) -> Options:
    for keyword in sorted(given.keys() - set(_KEYWORDS)):
        hint = did_you_mean(f"{keyword}_column" if f"{keyword}_column" in _KEYWORDS else keyword, _KEYWORDS)
        raise TypeError(f"There is no option '{keyword}'.{hint}")
    return Options(**given)


def _imported(name: str, nodes: Origin, edges: Origin, *, options: Options) -> Dataset:
    try:
        dataset, account = import_graph(named(name), nodes, edges, options)
    except TagboardError as error:
        raise TagboardError(_FLAG.sub(_as_keyword, str(error))) from None
    say("\n".join(account))
    return dataset


def _as_keyword(flag: re.Match[str]) -> str:
    keyword, value = flag[1].replace("-", "_"), flag[2]
    if value:
        return f"{keyword}={value[1:]!r}" if value.startswith("=") else f"{keyword}="
    return f"`{keyword}=True`" if isinstance(getattr(Options, keyword), bool) else f"`{keyword}`"
