"""A plain PyTorch Geometric model, with its own training loop."""

from copy import deepcopy

import torch
from numpy.typing import NDArray
from torch.nn import functional
from torch_geometric.nn import GCN

from tagboard import Context, Graph, LabelledNodes


class PlainGCN:
    def __init__(self, hidden: int, epochs: int) -> None:
        self.hidden, self.epochs = hidden, epochs

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        self.device = context.device
        inputs, labels = self.inputs(graph), torch.tensor(train.labels, device=self.device).long()
        # Not `cached=True`: later calls bring other graphs.
        self.network = GCN(inputs[0].shape[1], self.hidden, 2, len(train.class_names), dropout=0.5).to(self.device)
        optimizer = torch.optim.Adam(self.network.parameters(), lr=0.01, weight_decay=5e-5)
        best_right, best_weights = -1, {}
        for _ in range(self.epochs):
            optimizer.zero_grad()
            functional.cross_entropy(self.network.train()(*inputs)[train.nodes], labels).backward()
            optimizer.step()
            right = (self.probabilities(inputs, valid.nodes).argmax(1) == valid.labels).sum()
            if right >= best_right:
                best_right, best_weights = right, deepcopy(self.network.state_dict())
        self.network.load_state_dict(best_weights)

    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        return self.probabilities(self.inputs(graph), nodes)

    def inputs(self, graph: Graph) -> tuple[torch.Tensor, torch.Tensor]:
        data = graph.to_pyg().to(self.device)
        return functional.normalize(data.x.log1p()), data.edge_index

    @torch.no_grad()
    def probabilities(self, inputs: tuple[torch.Tensor, torch.Tensor], nodes: NDArray) -> NDArray:
        return self.network.eval()(*inputs)[nodes].softmax(1).cpu().numpy()
