"""A dataset's tables in the store: nodes, edges and, if it has its own, negatives."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tagboard.data.dataset import Dataset
from tagboard.data.splits import PARTS
from tagboard.files import replacing
from tagboard.schema.dataset import DatasetInfo

_BATCH_ROWS = 2**16
_HIDDEN = b"hide_validation_edges"


def write_table(table: pa.Table, path: Path) -> None:
    with replacing(path) as draft:
        pq.write_table(table, draft, row_group_size=4 * _BATCH_ROWS, use_dictionary=["label", "group", "split"])


def node_table(dataset: Dataset) -> pa.Table:
    """Id, text, label (null for none) and, if there is one, group."""
    names = pa.array(dataset.class_names, pa.string())
    columns = {
        "id": pa.array(dataset.ids, pa.large_string()),
        "text": pa.array(dataset.texts, pa.large_string()),
        "label": names.take(pa.array(dataset.labels, mask=dataset.labels < 0)),
    }
    if dataset.groups is not None:
        columns["group"] = pa.array(dataset.groups, pa.string())
    return pa.table(columns)


def write_dataset(dataset: Dataset, nodes_path: Path, edges_path: Path, negatives_path: Path) -> None:
    nodes = node_table(dataset)
    extras = {"part": dataset.node_parts, "side": dataset.sides}
    for name, column in (extras | {"date" if dataset.times_are_dates else "time": dataset.times}).items():
        if column is not None:
            nodes = nodes.append_column(name, pa.array(column))
    write_table(nodes, nodes_path)
    source, target = dataset.edges.T.astype(np.int32)
    edges = {
        "source": source,
        "target": target,
        "part": dataset.edge_parts,
        "reversed": dataset.edge_reversed,
    }
    present = {name: column for name, column in edges.items() if column is not None}
    write_table(pa.table(present, metadata={_HIDDEN: b"1"} if dataset.hide_validation_edges else None), edges_path)
    if dataset.has_given_negatives:
        given = {"pool": dataset.given_pools, "lists": dataset.given_lists}
        cells = {f"{part} {kind}": pairs for kind in given for part, pairs in given[kind].items()}
        row = {name: pa.LargeListArray.from_arrays([0, pairs.size], pairs.ravel()) for name, pairs in cells.items()}
        write_table(pa.table(row), negatives_path)


def read_dataset(info: DatasetInfo, nodes_path: Path, edges_path: Path, negatives_path: Path) -> Dataset:
    nodes, edges = _columns(nodes_path), _columns(edges_path)
    given = {name: cell for name, (cell,) in _columns(negatives_path).items()} if negatives_path.exists() else {}
    labels = nodes["label"].tolist()
    class_names = sorted(set(labels) - {None})
    number = {None: -1} | {name: position for position, name in enumerate(class_names)}
    return Dataset(
        info=info,
        ids=nodes["id"].tolist(),
        texts=nodes["text"].tolist(),
        edges=np.stack([edges["source"], edges["target"]], axis=1, dtype=np.int64),
        labels=np.fromiter(map(number.__getitem__, labels), np.int64, len(labels)),
        class_names=class_names,
        groups=nodes["group"].tolist() if "group" in nodes else None,
        node_parts=nodes.get("part"),
        edge_parts=edges.get("part"),
        edge_reversed=edges.get("reversed"),
        times=nodes.get("date", nodes.get("time")),
        times_are_dates="date" in nodes,
        sides=nodes.get("side"),
        given_pools={part: given[f"{part} pool"].reshape(-1, 2) for part in PARTS if f"{part} pool" in given},
        given_lists={
            part: given[f"{part} lists"].reshape((edges["part"] == at).sum(), -1, 2)
            for at, part in enumerate(PARTS)
            if f"{part} lists" in given
        },
        hide_validation_edges=_HIDDEN in (pq.read_schema(edges_path).metadata or {}),
    )


def _columns(path: Path) -> dict[str, NDArray]:
    """Read in batches, so that the texts are in memory once."""
    with pq.ParquetFile(path) as file:
        pieces: dict[str, list[NDArray]] = {name: [] for name in file.schema_arrow.names}
        for batch in file.iter_batches(_BATCH_ROWS):
            for name, column in pieces.items():
                column.append(batch[name].to_numpy(zero_copy_only=False))
    return {name: np.concatenate(column) for name, column in pieces.items()}
