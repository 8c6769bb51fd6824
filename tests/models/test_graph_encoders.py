import torch
from torch_geometric.nn import APPNP, SGConv

from support.neural import kite, vectors
from tagboard.models import GraphView, make_encoder


def test_propagation_equals_pygs():
    view, x, theirs = GraphView(kite()), vectors(kite()), SGConv(8, 8, K=2)
    theirs.lin = torch.nn.Identity()
    torch.testing.assert_close(make_encoder("propagate", 8, 2)(x, view), theirs(x, view.edge_index))


def test_hlgnn_starts_as_personalised_pagerank():
    view, x = GraphView(kite()), vectors(kite())
    torch.testing.assert_close(make_encoder("hlgnn", 8, 80)(x, view), APPNP(80, 0.2)(x, view.edge_index))


def test_hlgnns_gradients_equal_those_of_dense_powers():
    view, x, encoder = GraphView(kite()), vectors(kite()), make_encoder("hlgnn", 8, 4)
    dense, weights = torch.tensor(view.normalized.matrix.toarray()), torch.randn(6, 8)
    expected = sum(gamma * dense.matrix_power(power) @ x for power, gamma in enumerate(encoder.gamma))
    ours, theirs = (torch.autograd.grad(each, [x, encoder.gamma], weights) for each in (encoder(x, view), expected))
    torch.testing.assert_close(ours, theirs)
