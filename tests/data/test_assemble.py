from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest

from support.own_files import content
from tagboard.data import assemble as module
from tagboard.data.assemble import assemble
from tagboard.errors import TagboardError
from tagboard.schema.dataset import DatasetInfo

INFO = DatasetInfo(name="made")


def shuffled_graph(seed):
    fixed, random = np.random.default_rng(0), np.random.default_rng(seed)
    ids, ends = random.permutation(60), random.permuted(random.permutation(fixed.integers(60, size=(300, 2))), axis=1)
    nodes = {"id": ids, "text": ids * 7, "label": ids % 3}
    return assemble(INFO, nodes, {"source": ends[:, 0], "target": ends[:, 1]})[0]


def test_the_order_of_rows_and_ends_changes_no_digest():
    digests = {
        (each.digest, each.link_split(0).digest, each.node_split().digest) for each in map(shuffled_graph, range(3))
    }
    assert len(digests) == 1


def test_ids_break_ties_between_equal_hashes(monkeypatch):
    monkeypatch.setattr(module, "text_keys", lambda texts: np.zeros(len(texts), np.uint64))
    assert shuffled_graph(1).ids == sorted(map(str, range(60)))


def test_texts_are_joined_by_id():
    dataset, _ = assemble(
        INFO, {"id": ["p2", "p3", "p1"], "text": ["2", "3", "1"]}, {"source": ["p1"], "target": ["p2"]}
    )
    assert content(dataset) == ({"p1": ("1", ""), "p2": ("2", ""), "p3": ("3", "")}, ["p1-p2"])


def test_an_edge_belongs_to_its_earliest_part_in_that_parts_direction():
    rows = [("a", "b", "test"), ("b", "a", "valid"), ("c", "b", "test"), ("a", "c", "train"), ("a", "c", "test")]
    columns = dict(zip(("source", "target", "split"), zip(*rows, strict=True), strict=True))
    dataset, tally = assemble(INFO, {"id": list("abc")}, columns)
    as_given = np.where(dataset.edge_reversed[:, None], dataset.edges[:, ::-1], dataset.edges)
    found = {dataset.ids[u] + dataset.ids[v]: part for (u, v), part in zip(as_given, dataset.edge_parts, strict=True)}
    assert (found, tally.merged_edges) == ({"ac": 0, "ba": 1, "cb": 2}, 2)


def test_a_given_edge_split_must_cover_every_edge():
    with pytest.raises(TagboardError, match="Row 1 of the edges: the split is empty"):
        assemble(INFO, {"id": list("abc")}, {"source": list("ab"), "target": list("bc"), "split": ["train", ""]})


@pytest.mark.parametrize(
    ("column", "seconds", "shown"),
    [
        ([1999, None, 2020.5], [1999, 2020.5], ["1999", "unknown", "2020.5"]),
        ([date(1969, 12, 31), None, date(1970, 1, 3)], [-86400, 172800], ["1969-12-31", "unknown", "1970-01-03"]),
        (
            [datetime(1970, 1, 1, 3, tzinfo=timezone(timedelta(hours=2))), None, datetime(1970, 1, 2, tzinfo=UTC)],
            [3600, 86400],
            ["1970-01-01 01:00:00", "unknown", "1970-01-02"],
        ),
    ],
)
def test_times_follow_their_nodes_and_count_in_the_digest(column, seconds, shown):
    ends = {"source": ["a"], "target": ["c"]}
    dataset, _ = assemble(INFO, {"id": list("abc"), "time": column}, ends)
    a, b, c = (dataset.times[dataset.ids.index(node)] for node in "abc")
    assert ([a, c], [dataset.time_text(value) for value in (a, b, c)]) == (seconds, shown)
    component = replace(dataset, info=DatasetInfo(name="made", largest_component=True)).for_links
    assert dict(zip(component.ids, component.times, strict=True)) == {"a": a, "c": c}
    undated = assemble(INFO, {"id": list("abc")}, ends)[0].digest
    assert dataset.digest != undated == assemble(INFO, {"id": list("abc"), "time": [None] * 3}, ends)[0].digest
