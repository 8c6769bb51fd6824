"""SEAL (Zhang and Chen, 2018): a graph classifier on the subgraph that encloses each pair."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tagboard.contract import Context, Graph
from tagboard.models.features import make_features
from tagboard.models.layers import MLP, Linear
from tagboard.models.link_loop import LinkNetwork, NeuralLinkPredictor
from tagboard.models.link_steps import draw_negatives
from tagboard.models.sparse import SparseMatrix, gather
from tagboard.models.structure.compiled import compiled
from tagboard.models.structure.subgraphs import Subgraphs, enclosing_subgraphs
from tagboard.models.view import GraphView

LAYERS = 3
LABELS = 128  # the last one stands for all that are larger
CHANNELS = (16, 32)
KERNEL = 5
MIN_POOL = 2 * KERNEL
POOL_SAMPLE = 1000


class SubgraphNetwork(LinkNetwork):
    """Tanh GCN layers, sort-pooling, two 1-D convolutions and a dense head (DGCNN)."""

    chunk_size = 256

    def __init__(
        self, extract: Callable[[Graph, NDArray], Subgraphs], features: nn.Module, width: int, pool: int
    ) -> None:
        super().__init__()
        self.extract, self.features, self.pool = extract, features, pool
        # The first layer's linear map of [label, words] is the sum of one table for each.
        self.labels = nn.Parameter(torch.randn(LABELS, width) / 2)
        # Not `layers.Linear`: oneDNN prepares anew for each number of nodes, which costs more than it saves.
        self.maps = nn.ModuleList(nn.Linear(width, out, bias=False) for out in [width] * (LAYERS - 1) + [1])
        self.biases = nn.ParameterList(torch.zeros(out) for out in [width] * LAYERS + [1])
        # Both convolutions are linear maps of windows; the first one's window is a single node.
        self.per_node = nn.Linear(LAYERS * width + 1, CHANNELS[0])
        self.per_window = Linear(KERNEL * CHANNELS[0], CHANNELS[1])
        self.head = MLP((pool // 2 - KERNEL + 1) * CHANNELS[1], 128, 1, dropout=0.5)

    def encode(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        return self.features(view, endpoints)

    def decode(self, view: GraphView, state: Tensor, pairs: NDArray) -> Tensor:
        subgraphs = self.extract(view.visible, pairs)
        spread = SparseMatrix(subgraphs.adjacency, symmetric=True)
        x = gather(state, subgraphs.nodes).add_(gather(self.labels, subgraphs.labels.clip(max=LABELS - 1)))
        outputs: list[Tensor] = []
        for depth, bias in enumerate(self.biases):
            x = self.maps[depth - 1](x) if depth else x
            x = _tanh_of_sum(spread @ x, bias)
            outputs.append(x)
        rows = sort_pool(x.detach().cpu().numpy().ravel(), subgraphs.bounds, self.pool // 2 * 2)
        # Row -1 pads small subgraphs, as a node of zeros would.
        nodes = torch.cat([self.per_node(torch.cat(outputs, 1)), self.per_node.bias[None]])
        even, odd = gather(nodes, rows.reshape(-1, 2).T.ravel() % len(nodes)).view(2, len(pairs), -1)
        windows = torch.maximum(even, odd).relu().unfold(1, KERNEL * CHANNELS[0], CHANNELS[0])
        return self.head(self.per_window(windows.flatten(0, 1)).relu().view(len(pairs), -1)).squeeze(1)


def _tanh_of_sum(x: Tensor, bias: Tensor) -> Tensor:
    """As 2 sigmoid(2 x) - 1, which torch computes several times faster on a CPU."""
    return torch.add(2 * bias, x, alpha=2).sigmoid_().mul(2).sub_(1)


@compiled
def sort_pool(keys: NDArray, bounds: NDArray, size: int) -> NDArray:
    """[P, size]: each subgraph's rows by falling key, then -1."""
    rows = np.full((len(bounds) - 1, size), -1, np.int64)
    for subgraph in range(len(rows)):
        first, end = bounds[subgraph], bounds[subgraph + 1]
        own = keys[first:end]
        for row in range(len(own)):
            place = 0  # counting has no branches to mispredict, and beats sorting at these sizes
            for other in range(len(own)):
                place += (own[other] > own[row]) | ((own[other] == own[row]) & (other < row))
            if place < size:
                rows[subgraph, place] = first + row
    return rows


class SEAL(NeuralLinkPredictor):
    """Other keywords go to the loop. Each subgraph leaves out its own edge, so the loop hides none."""

    def __init__(
        self,
        hops: int = 2,
        nodes_per_hop: int = 20,
        hidden: int = 32,
        features: str = "words",
        input_dropout: float = 0.5,
        **training: Any,
    ) -> None:
        super().__init__(**{"batch_size": 128, "epochs": 12, "patience": 4, "hide_edges": False} | training)
        self.extract = partial(enclosing_subgraphs, hops=hops, nodes_per_hop=nodes_per_hop)
        self.hidden, self.features, self.input_dropout = hidden, features, input_dropout

    def build(self, graph: Graph, context: Context) -> LinkNetwork:
        rng = np.random.default_rng(context.seed)
        edges = rng.permutation(graph.edges)[:POOL_SAMPLE]
        sample = self.extract(graph, np.concatenate([edges, draw_negatives(graph, edges, 1, rng)]))
        pool = max(MIN_POOL, int(np.percentile(np.diff(sample.bounds), 60))) if len(edges) else MIN_POOL
        features = make_features(self.features, graph, self.hidden, self.input_dropout)
        return SubgraphNetwork(self.extract, features, self.hidden, pool)
