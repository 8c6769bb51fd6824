"""A dataset and its frozen splits as Parquet, with the ids of the source, for other pipelines."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tagboard.data.dataset import Dataset
from tagboard.data.lock import check_split
from tagboard.data.parquet import node_table, write_table
from tagboard.data.splits import PARTS, LinkSplit
from tagboard.data.tasks import link_split_count
from tagboard.errors import TagboardError


def export(dataset: Dataset, tasks: tuple[str, ...], folder: Path, *, hard: bool, force: bool) -> list[Path]:
    splits = link_split_count(dataset) if "link" in tasks else 0
    names = ["nodes", "edges", *["node_split"] * ("node" in tasks)]
    names += [f"link_{kind}_{index}" for index in range(splits) for kind in ("split", "negatives")]
    paths = [folder / f"{name}.parquet" for name in names]
    patterns = ("nodes", "edges", "node_split", "link_split_[0-9]", "link_negatives_[0-9]")
    earlier = [path for pattern in patterns for path in folder.glob(f"{pattern}.parquet")]
    if earlier and not force:
        raise TagboardError(f"{earlier[0]} exists. Choose another folder with --out, or replace it with --force.")
    for path, table in zip(paths, _tables(dataset, "node" in tasks, splits, hard), strict=True):
        write_table(table, path)
    for outdated in set(earlier) - set(paths):
        outdated.unlink()
    return paths


def _tables(dataset: Dataset, for_nodes: bool, link_splits: int, hard: bool) -> Iterator[pa.Table]:
    nodes = node_table(dataset)
    ids = nodes["id"].combine_chunks()
    yield nodes if dataset.node_parts is None else nodes.append_column("split", _part_names(dataset.node_parts))
    if dataset.edge_parts is None or dataset.edge_reversed is None:
        yield _pairs(ids, dataset.edges)
    else:
        as_given = np.where(dataset.edge_reversed[:, None], dataset.edges[:, ::-1], dataset.edges)
        yield _pairs(ids, as_given).append_column("split", _part_names(dataset.edge_parts))
    if for_nodes:
        split = dataset.node_split()
        check_split(dataset, "node", split.digest)
        members = [split.train, split.valid, split.test]
        parts = np.repeat(np.arange(len(PARTS)), [len(each) for each in members])
        yield pa.table({"id": ids.take(np.concatenate(members)), "split": _part_names(parts)})
    ids = ids.filter(dataset.link_nodes)
    for index in range(link_splits):
        links = dataset.link_split(index)
        check_split(dataset, f"link/{index}", links.digest)
        if hard and links.hard_digest:
            check_split(dataset, f"hard/{index}", links.hard_digest)
        yield _labelled_pairs(ids, links)
        yield _lists(ids, links, hard)


def _labelled_pairs(ids: pa.Array, split: LinkSplit) -> pa.Table:
    blocks = [split.train, split.valid, split.valid_pool, split.test, split.test_pool]
    sizes = [len(block) for block in blocks]
    table = _pairs(ids, np.concatenate(blocks)).append_column("split", _part_names(np.repeat([0, 1, 1, 2, 2], sizes)))
    return table.append_column("label", pa.array(np.repeat(np.array([1, 1, 0, 1, 0], np.int8), sizes)))


def _lists(ids: pa.Array, split: LinkSplit, hard: bool) -> pa.Table:
    kinds = [
        ("valid", "mrr_edge", split.valid, split.valid_lists),
        ("test", "mrr_edge", split.test, split.test_lists),
        ("test", "mrr_hard", split.test, split.hard_lists if hard else None),
    ]
    tables = []
    for part, metric, positives, lists in kinds:
        if lists is not None:
            table = _pairs(ids, positives[: len(lists)])
            columns = {
                "split": pa.repeat(part, len(lists)),
                "metric": pa.repeat(metric, len(lists)),
                "source_negatives": _id_lists(ids, lists[:, 0]),
                "target_negatives": _id_lists(ids, lists[:, 1]),
            }
            tables.append(pa.table({"source": table["source"], "target": table["target"], **columns}))
    return pa.concat_tables(tables)


def _id_lists(ids: pa.Array, padded: NDArray) -> pa.Array:
    ends = np.concatenate([[0], (padded >= 0).sum(axis=1).cumsum()])
    return pa.ListArray.from_arrays(ends, ids.take(padded[padded >= 0]))


def _pairs(ids: pa.Array, pairs: NDArray) -> pa.Table:
    return pa.table({"source": ids.take(pairs[:, 0]), "target": ids.take(pairs[:, 1])})


def _part_names(parts: NDArray) -> pa.Array:
    return pa.array(PARTS).take(pa.array(parts, mask=parts < 0))
