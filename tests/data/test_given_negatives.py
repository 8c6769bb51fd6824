from dataclasses import replace

import numpy as np
import pytest

from support.planted import dataset_of
from tagboard.data import splits, store
from tagboard.data.given_negatives import with_lists, with_pool
from tagboard.data.negatives import pair_keys, shuffled_pairs

RING = [(node, (node + 1) % 30) for node in range(30)]
PLAIN = dataset_of(RING, splits=["train", "valid", "test"] * 10)
NUMBER = np.argsort([int(node) for node in PLAIN.ids])


def as_ids(pairs):
    return sorted(sorted(int(PLAIN.ids[end]) for end in pair) for pair in pairs)


def listed(dataset, part):
    """The negatives of the edge from n are n with n + 5 and n + 6."""
    rows = np.array(RING[splits.PARTS.index(part) :: 3][::-1])
    lists = np.array([[(node, (node + step) % 30) for step in (5, 6)] for node, _ in rows])
    return with_lists(dataset, part, NUMBER[rows], NUMBER[lists])


def test_a_pool_is_used_whole_and_its_oddities_are_counted(monkeypatch):
    monkeypatch.setattr(splits, "MAX_TEST", 4)
    pool = [[0, 1], [0, 9], [0, 9], [7, 7], [8, 20]]
    split = with_pool(PLAIN, "test", NUMBER[pool]).link_split()
    assert (split.headline, split.negatives_per_edge, len(split.test)) == ("mrr_pool", 5, 10)
    assert split.notes == [
        "The given test pool has 5 negatives, used as they are (true edges: 1, repeats: 1, self-pairs: 1)."
    ]
    queries, (rows,) = shuffled_pairs([pair_keys(split.test_pool)], split.stream)
    assert (as_ids(queries[rows]), len(queries)) == (pool, 4)
    assert with_pool(PLAIN, "test", NUMBER[pool][::-1, ::-1]).digest == split.dataset.digest != PLAIN.digest


def test_each_edge_keeps_its_own_list():
    split = listed(listed(PLAIN, "test"), "valid").link_split()
    assert (split.headline, split.negatives_per_edge) == ("mrr_given", 2)
    valid = split.validation()
    tests = np.concatenate([split.test[:, None], split.given_lists], axis=1)
    for row in [*tests, *valid.ranking_pairs[valid.ranking_rows]]:
        (node,) = set.intersection(*map(set, as_ids(row)))
        assert as_ids(row[1:]) == sorted(sorted([node, (node + step) % 30]) for step in (5, 6))


@pytest.mark.parametrize(("budget", "shape"), [(1000, (10, 21)), (100, (5, 21)), (30, (3, 11))])
def test_validation_ranks_against_a_given_pool_within_a_budget(monkeypatch, budget, shape):
    monkeypatch.setattr(splits, "MAX_VALID_POOL_RANKS", budget)
    monkeypatch.setattr(splits, "MIN_RANKED_VALID", 3)
    pool = [[0, node] for node in range(5, 25)]
    valid = with_pool(PLAIN, "valid", NUMBER[pool]).link_split().validation()
    assert (valid.ranking_rows.shape, len(valid.pairs)) == (shape, 30)
    assert all(pair in pool for pair in as_ids(valid.ranking_pairs[valid.ranking_rows[-1, 1:]]))


def test_hidden_validation_edges_change_the_test_graph_alone():
    shown, hidden = PLAIN.link_split(), replace(PLAIN, hide_validation_edges=True).link_split()
    assert (len(shown.visible), as_ids(hidden.visible)) == (20, as_ids(NUMBER[RING[::3]]))
    assert hidden.valid_lists.tolist() == shown.valid_lists.tolist()
    assert hidden.digest != shown.digest


def test_they_survive_the_store():
    dataset = with_pool(listed(replace(PLAIN, hide_validation_edges=True), "test"), "valid", NUMBER[[[0, 9]]])
    store.save(dataset, force=True)
    assert store.load("made").link_split().digest == dataset.link_split().digest
