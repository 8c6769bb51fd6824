from dataclasses import replace
from datetime import datetime

import pandas as pd
import pytest

from support.planted import communities, dataset_of
from tagboard.data.export import export
from tagboard.data.importing import from_files, from_frames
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


def shop(**more):
    pairs = [(f"u{user}", f"i{item}") for user in range(20) for item in range(20) if (user * 7 + item) % 9 == 0]
    return from_frames(edges=pairs, **more)


def with_everything_given():
    ring = [(node, (node + 1) % 30) for node in range(30)]
    lists = [[(node, (node + step) % 30) for step in (5, 6, 6)] for node, _ in ring[2::3]]
    edges = {"train": ring[::3], "valid": ring[1::3], "test": ring[2::3]}
    return from_frames(
        edges=edges, negatives={"valid": [(0, 9), (0, 9), (4, 4)], "test": lists}, hide_validation_edges=True
    )


@pytest.mark.parametrize(
    "make",
    [
        shop,
        lambda: replace(shop(), sides=None),
        with_everything_given,
        lambda: dataset_of([(0, 1), (1, 2)], time=[20200101, None, 20191231]),
        lambda: dataset_of([(0, 1), (1, 2)], time=[datetime(2020, 1, 2, 3, 4, 5, 678), None, datetime(1890, 1, 1)]),
        lambda: dataset_of([("# a", " b")], text=[" padded ", "e\u0301"], label=["NA", "[x]"]),
    ],
)
def test_whatever_a_dataset_holds_comes_back(tmp_path, make):
    dataset = make()
    export(dataset, (), tmp_path, hard=False, force=False)
    assert from_files(tmp_path / "nodes.parquet", tmp_path / "edges.parquet").digest == dataset.digest


@pytest.mark.parametrize("make", [shop, lambda: communities(nodes=100)])
def test_a_runs_split_comes_back_as_a_given_one(tmp_path, make):
    def by_id(split):
        parts = (split.visible, split.valid, split.valid_pool, split.test, split.test_pool)
        return [sorted(sorted(split.dataset.ids[end] for end in pair) for pair in part) for part in parts]

    dataset = make()
    export(dataset, ("link",), tmp_path, hard=False, force=False)
    again = from_files(tmp_path / "nodes.parquet", tmp_path / "link_split_3.parquet")
    assert by_id(again.link_split()) == by_id(dataset.link_split(3))
    assert (again.link_split().headline, again.sides is None) == ("mrr_pool", dataset.sides is None)
