from dataclasses import replace

import pandas as pd
import pytest

from support.planted import communities, dataset_of
from tagboard.data.export import export
from tagboard.data.importing import from_files
from tagboard.errors import TagboardError


def pairs(rows):
    return {frozenset(pair) for pair in rows[["source", "target"]].itertuples(index=False)}


def test_the_splits_are_those_that_are_scored(tmp_path):
    dataset = communities(nodes=200, edges_per_node=1.2)
    dataset = replace(dataset, info=dataset.info.model_copy(update={"largest_component": True}))
    assert dataset.for_links.num_nodes < 200
    export(dataset, ("link", "node"), tmp_path, hard=True, force=False)

    nodes = pd.read_parquet(tmp_path / "node_split.parquet")
    assert list(nodes.id[nodes.split == "test"]) == [dataset.ids[node] for node in dataset.node_split().test]
    split, ids = dataset.link_split(4), dataset.for_links.ids
    links = pd.read_parquet(tmp_path / "link_split_4.parquet").groupby(["split", "label"])
    for key, expected in {("train", 1): split.train, ("valid", 0): split.valid_pool, ("test", 1): split.test}.items():
        assert pairs(links.get_group(key)) == {frozenset((ids[u], ids[v])) for u, v in expected}
    assert pairs(links.get_group(("test", 1))) < pairs(pd.read_parquet(tmp_path / "edges.parquet"))
    lists = pd.read_parquet(tmp_path / "link_negatives_4.parquet").groupby(["split", "metric"])
    for metric, expected in {"mrr_edge": split.test_lists, "mrr_hard": split.hard_lists}.items():
        row = lists.get_group(("test", metric)).iloc[-1]
        assert row.target == ids[split.test[-1, 1]]
        assert list(row.target_negatives) == [ids[node] for node in expected[-1, 1] if node >= 0]


def test_an_export_imports_to_the_same_digest(tmp_path):
    parts = ["train", "valid", "test"] * 10
    ring = [(node, (node + 1) % 30) for node in range(30)]
    dataset = dataset_of(ring, splits=parts, label=["b", "", "a", "a", "b"] * 6, group=["g", ""] * 15, split=parts)
    assert len(export(dataset, ("link", "node"), tmp_path, hard=False, force=False)) == 5
    assert from_files(tmp_path / "nodes.parquet", tmp_path / "edges.parquet").digest == dataset.digest


def test_files_are_replaced_only_by_force_and_none_goes_stale(tmp_path):
    dataset = communities(nodes=60)
    export(dataset, ("node",), tmp_path, hard=False, force=False)
    with pytest.raises(TagboardError, match="--force"):
        export(dataset, (), tmp_path, hard=False, force=False)
    export(dataset, (), tmp_path, hard=False, force=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.parquet", "nodes.parquet"]
