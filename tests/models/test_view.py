import numpy as np

from support.neural import kite
from tagboard.models import GraphView


def test_a_hidden_edge_is_gone_from_every_operator_in_both_directions():
    whole = GraphView(kite())
    view = whole.without(np.array([[2, 0]]))
    for operator in (view.normalized, view.neighbour_sum, view.neighbour_mean):
        assert operator.matrix[0, 2] == operator.matrix[2, 0] == 0
    assert not {(0, 2), (2, 0)} & set(map(tuple, view.edge_index.T.tolist()))
    assert view.degrees.tolist() == [2, 2, 2, 3, 1, 0]
    assert view.common_neighbours(np.array([[0, 1]])).indices.tolist() == [3]
    assert whole.common_neighbours(np.array([[0, 1]])).indices.tolist() == [2, 3]


def test_cached_values_belong_to_one_graph():
    view = GraphView(kite())
    assert view.cached("key", lambda: 1) == view.without(np.array([[0, 2]])).cached("key", lambda: 2) == 1
    assert GraphView(kite()).cached("key", lambda: 3) == 3
