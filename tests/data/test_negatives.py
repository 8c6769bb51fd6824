from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagboard.contract.graph import adjacency_matrix
from tagboard.data import negatives
from tagboard.data.draws import Stream
from tagboard.errors import TagboardError

PATH = np.array([[0, 1], [1, 2], [2, 3]])


@settings(derandomize=True, max_examples=50, database=None)
@given(st.sets(st.integers(0, 10**9), min_size=2, max_size=2))
def test_pair_keys_invert(ends):
    pair = np.array([sorted(ends)])
    assert negatives.pairs_of(negatives.pair_keys(pair[:, ::-1])).tolist() == pair.tolist()


def test_a_true_edge_is_never_a_negative():
    edges = np.array([pair for pair in combinations(range(4), 2) if pair != (0, 3)])
    assert all(negatives.uniform_non_edges(edges, 4, 1, Stream(seed)).tolist() == [[0, 3]] for seed in range(50))


def test_too_few_negatives_names_both_counts():
    with pytest.raises(TagboardError, match=r"needs 4 negatives.*only 3 "):
        negatives.uniform_non_edges(PATH, 4, 4, Stream(0))


def test_no_negative_comes_twice():
    for seed in range(50):
        first, second = negatives.uniform_non_edges(PATH, 4, 2, Stream(seed)).tolist()
        assert set(first) != set(second)


def test_negatives_are_not_skewed(monkeypatch):
    monkeypatch.setattr(negatives, "LIST_LENGTH", 1)
    ring = adjacency_matrix(np.array([[node, (node + 1) % 20] for node in range(20)]), 20)
    drawn = negatives.uniform_lists(np.zeros((8500, 2), int), ring, None, Stream(0))
    counts = np.bincount(drawn.ravel(), minlength=20)
    assert counts[[0, 1, 19]].tolist() == [0, 0, 0]
    assert counts[2:19].min() >= 850
    assert counts[2:19].max() <= 1150


def test_a_list_holds_all_non_neighbours_where_there_are_few():
    lists = negatives.uniform_lists(np.array([[0, 1]]), adjacency_matrix(PATH, 4), None, Stream(0))
    assert [sorted(row[row >= 0]) for row in lists[0]] == [[2, 3], [3]]
