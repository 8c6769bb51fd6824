"""A dataset and its frozen splits as Parquet, with the ids of the source, for other pipelines."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagboard.data.dataset import Dataset
from tagboard.data.lock import check_split
from tagboard.data.parquet import node_table, write_table
from tagboard.data.splits import PARTS, LinkSplit
from tagboard.data.tasks import link_split_count
from tagboard.errors import TagboardError

METADATA_KEY = b"tagboard"
"""Under it, a table records what its columns cannot say, so that it is imported to the same dataset."""
NEGATIVE_LISTS = "negatives"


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
    if dataset.node_parts is not None:
        nodes = nodes.append_column("split", _part_names(dataset.node_parts))
    if dataset.times is not None:
        times = pa.array(np.rint(dataset.times * 1e6) if dataset.times_are_dates else dataset.times, from_pandas=True)
        if dataset.times_are_dates:
            times = times.cast(pa.int64(), safe=False).cast(pa.timestamp("us", "UTC"))
        nodes = nodes.append_column("time", times)
    yield _recording(nodes)
    about_pairs = {"two_sides": dataset.sides is not None, "hide_validation_edges": dataset.hide_validation_edges}
    yield _recording(_edges(ids, dataset), **about_pairs)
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
        yield _recording(_labelled_pairs(ids, links), **about_pairs)
        yield _lists(ids, links, hard)


def _recording(table: pa.Table, **facts: bool) -> pa.Table:
    return table.replace_schema_metadata({METADATA_KEY: json.dumps(facts)})


def _edges(ids: pa.Array, dataset: Dataset) -> pa.Table:
    """Given pools follow the edges, with the label 0. A given list holds the two ends of each negative in turn."""
    if dataset.edge_parts is None:
        return _pairs(ids, dataset.oriented_edges)
    pools = dataset.given_pools
    parts = np.concatenate([dataset.edge_parts, *(np.full(len(pools[part]), PARTS.index(part)) for part in pools)])
    table = _pairs(ids, np.concatenate([dataset.oriented_edges, *pools.values()]))
    table = table.append_column("split", _part_names(parts))
    if pools:
        table = table.append_column("label", pa.array((np.arange(len(table)) < len(dataset.edges)).astype(np.int8)))
    if dataset.given_lists:
        rows = np.concatenate([np.flatnonzero(dataset.in_part(part)) for part in dataset.given_lists])
        lists = pa.concat_arrays([_id_lists(ids, each.reshape(len(each), -1)) for each in dataset.given_lists.values()])
        table = table.append_column(NEGATIVE_LISTS, lists.take(pc.index_in(np.arange(len(table)), pa.array(rows))))
    return table


def _labelled_pairs(ids: pa.Array, split: LinkSplit) -> pa.Table:
    train, sides = split.train, split.dataset.sides
    if sides is not None:
        train = np.where(sides[train[:, :1]] == 1, train[:, ::-1], train)
    blocks = [train, split.valid, split.valid_pool, split.test, split.test_pool]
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
