"""GCN, GAT, GraphSAGE and GIN: torch-geometric's layers, aggregating by one sparse product where they can."""

from typing import Any

from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GINConv, SAGEConv

from tagboard.models.layers import MLP, Dropout, Linear, for_training
from tagboard.models.view import GraphView

HEADS = 4


class Mixing(Linear):
    """A square map that starts as the identity, so that similar texts give similar vectors from the start."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width, bias=False)
        nn.init.eye_(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(for_training(x) if self.training else x).float()


class ResidualMLP(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.mlp = nn.LayerNorm(width), MLP(width, width, width)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(x)
        return x + self.mlp(x)


class GCNLayer(GCNConv):
    def __init__(self, width: int, first: bool) -> None:
        super().__init__(width, width, normalize=False)
        # The features end in a linear map, which is the first layer's weight.
        self.lin = nn.Identity() if first else Mixing(width)

    def propagate(self, view: GraphView, x: Tensor, **_: Any) -> Tensor:
        return view.normalized @ x


class SAGELayer(SAGEConv):
    def __init__(self, width: int, first: bool) -> None:
        super().__init__(width, width)
        self.lin_l, self.lin_r = Mixing(width), Mixing(width)

    def propagate(self, view: GraphView, x: tuple[Tensor, Tensor], **_: Any) -> Tensor:
        return view.neighbour_mean @ x[0]


class GINLayer(GINConv):
    def __init__(self, width: int, first: bool) -> None:
        super().__init__(ResidualMLP(width), train_eps=True)

    def propagate(self, view: GraphView, x: tuple[Tensor, Tensor], **_: Any) -> Tensor:
        return view.neighbour_sum @ x[0]


class GATLayer(GATConv):
    def __init__(self, width: int, first: bool) -> None:
        if width % HEADS:
            raise ValueError(f"GAT has {HEADS} heads, so its width must be a multiple of that, not {width}.")
        super().__init__(width, width // HEADS, HEADS)
        self.lin = nn.Identity() if first else Mixing(width)

    def forward(self, x: Tensor, view: GraphView) -> Tensor:
        return super().forward(x, view.edge_index)


LAYERS: dict[str, type[Any]] = {"gcn": GCNLayer, "gat": GATLayer, "sage": SAGELayer, "gin": GINLayer}


class MessagePassingStack(nn.Module):
    """`layers` layers of one kind, with ReLU and dropout between them."""

    def __init__(self, kind: str, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(LAYERS[kind](width, first=depth == 0) for depth in range(layers))
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, view: GraphView) -> Tensor:
        for depth, layer in enumerate(self.layers):
            x = layer(self.dropout(x.relu()) if depth else x, view)
        return x
