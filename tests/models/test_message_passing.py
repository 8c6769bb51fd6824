import pytest
import torch
from torch_geometric.nn import GATConv, GCNConv, GINConv, SAGEConv

from support.neural import kite, vectors
from tagboard.models import GraphView
from tagboard.models.message_passing import GATLayer, GCNLayer, GINLayer, ResidualMLP, SAGELayer


@pytest.mark.parametrize(
    ("layer", "make_theirs"),
    [
        (GCNLayer, lambda: GCNConv(8, 8)),
        (GATLayer, lambda: GATConv(8, 2, heads=4)),
        (SAGELayer, lambda: SAGEConv(8, 8, bias=False)),
        (GINLayer, lambda: GINConv(ResidualMLP(8), train_eps=True)),
    ],
)
def test_outputs_and_gradients_equal_pygs_on_an_edge_index(layer, make_theirs):
    view, x = GraphView(kite()), vectors(kite())
    ours, theirs, weights = layer(8, first=False).eval(), make_theirs().eval(), torch.randn(6, 8)
    for parameter in theirs.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    ours.load_state_dict(theirs.state_dict())
    outputs = ours(x, view), theirs(x, view.edge_index)
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(each, x, weights) for each in outputs))
