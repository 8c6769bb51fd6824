import numpy as np
import pytest

import tagboard
from support.planted import communities, dataset_of
from tagboard.data import splits
from tagboard.data.assemble import assemble
from tagboard.errors import TagboardError
from tagboard.schema.dataset import DatasetInfo


def unordered(pairs):
    return {frozenset(pair) for pair in np.reshape(pairs, (-1, 2)).tolist()}


def listed(positives, lists):
    return unordered([(positives[row, end], node) for (row, end, _), node in np.ndenumerate(lists) if node >= 0])


def test_parts_and_negatives_are_disjoint():
    dataset = communities(nodes=400)
    split, edges = dataset.link_split(2), unordered(dataset.edges)
    assert (len(split.valid), len(split.test)) == (len(edges) * 15 // 100, len(edges) * 5 // 100)
    parts = [split.train, split.valid, split.test, split.valid_pool, split.test_pool]
    assert len(unordered(np.concatenate(parts))) == sum(map(len, parts))
    assert unordered(np.concatenate(parts[:3])) == edges
    for lists in (split.test_lists, split.hard_lists):
        drawn = listed(split.test, lists)
        assert not drawn & edges
        assert all(len(pair) == 2 for pair in drawn)
        assert all(len(set(row)) == 250 for row in lists.reshape(-1, 250))
    assert unordered(split.test) != unordered(dataset.link_split(3).test)


def test_validation_lists_do_not_avoid_the_test_edges():
    split = communities(nodes=200).link_split(0)
    assert listed(split.valid, split.valid_lists) & unordered(split.test)
    assert not listed(split.valid, split.valid_lists) & unordered(split.visible)


def test_on_a_large_graph_the_unscored_edges_stay_hidden(monkeypatch):
    monkeypatch.setattr(splits, "MAX_VALID", 30)
    monkeypatch.setattr(splits, "MAX_TEST", 10)
    dataset = communities(nodes=400)
    split, edges = dataset.link_split(0), len(dataset.edges)
    assert (len(split.valid), len(split.test)) == (30, 10)
    assert len(split.visible) == edges - edges * 15 // 100 - edges * 5 // 100 + 30


def given(test_edges):
    """Papers 0-199 cite earlier ones; the test edges start at papers that training has not seen."""
    train = [(node, node * step // 7) for node in range(10, 200) for step in (3, 5)]
    return dataset_of(train + test_edges, range(260), splits=["train"] * len(train) + ["test"] * len(test_edges))


def test_fit_learns_nothing_of_a_given_test_set():
    first, second = (given([(200 + node, node * step % 200) for node in range(60)]).link_split(0) for step in (3, 7))
    assert first.train.tolist() == second.train.tolist()
    for name, array in vars(first.validation()).items():
        assert array.tolist() == getattr(second.validation(), name).tolist()


def test_negatives_of_a_given_split_keep_to_its_columns():
    dataset = given([(200 + node, node * 3) for node in range(60)])
    split = dataset.link_split(4)
    is_new = np.array([int(node) >= 200 for node in dataset.ids])
    assert len(split.valid) == (len(split.train) + len(split.valid)) * 15 // 100
    assert len(split.test_pool) == 60
    assert is_new[split.test_pool].tolist() == [[True, False]] * 60
    assert not unordered(split.test_pool) & unordered(dataset.edges)
    for lists in (split.test_lists, split.hard_lists):
        assert {is_new[list(pair)].sum() for pair in listed(split.test, lists)} == {1}
    assert split.digest == dataset.link_split(0).digest


def test_nodes_split_by_class_and_unlabelled_ones_are_in_no_part():
    labels = ["a"] * 50 + ["b"] * 10 + ["c"] + [""] * 9
    dataset = dataset_of([(0, 1)], range(70), label=labels)
    split = dataset.node_split()
    counts = [
        np.bincount(dataset.labels[part], minlength=3).tolist() for part in (split.train, split.valid, split.test)
    ]
    assert counts == [[30, 6, 1], [10, 2, 0], [10, 2, 0]]
    assert len({*split.train, *split.valid, *split.test}) == 61


def test_too_small_a_graph_says_why():
    with pytest.raises(TagboardError, match="has 3 edges, and link prediction needs 20"):
        dataset_of([(0, 1), (1, 2), (2, 3)]).link_split(0)


def test_cora_has_the_sizes_of_tag4lp(mirror):
    split = tagboard.load("cora").link_split(0)
    assert [len(split.train), len(split.valid), len(split.test)] == [4056, 760, 253]


def test_every_negative_joins_the_two_sides():
    users, items = np.random.default_rng(0).integers(0, [300, 40], (1200, 2)).T
    edges = {"source": users, "target": items + 1000}
    nodes = {"id": [*range(320), *range(1000, 1040)]}
    dataset, _ = assemble(DatasetInfo(name="shop"), nodes, edges, find_sides=True)
    split, is_item = dataset.link_split(1), np.array([int(node) >= 1000 for node in dataset.ids])
    drawn = unordered(split.valid_pool) | unordered(split.test_pool)
    assert len(drawn) == len(split.valid) + len(split.test)
    drawn |= listed(split.test, split.test_lists) | listed(split.test, split.hard_lists)
    assert not drawn & unordered(dataset.edges)
    assert {is_item[list(pair)].sum() for pair in drawn | listed(split.valid, split.valid_lists)} == {1}
    assert 250 < split.negatives_per_edge < 290
