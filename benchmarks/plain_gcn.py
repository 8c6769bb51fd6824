"""The peer of the whole factsheet: a quick PyG script for accuracy alone. Five runs on Cora, stopped as `gcn` is."""

import sys

import numpy as np
import torch
import torch.nn.functional as F
from torch_geometric.nn import GCNConv


class GCN(torch.nn.Module):
    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.first, self.second = GCNConv(features, 64, cached=True), GCNConv(64, classes, cached=True)

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        x = self.first(x, edge_index).relu()
        return self.second(F.dropout(x, 0.5, self.training), edge_index)


def accuracy(data: dict[str, torch.Tensor], seed: int) -> float:
    torch.manual_seed(seed)
    x, edge_index, y = data["x"], data["edge_index"], data["y"]
    model = GCN(x.shape[1], int(y.max()) + 1)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    best, best_epoch = (0.0, 0.0), 0
    for epoch in range(1, 201):
        model.train()
        optimiser.zero_grad()
        F.cross_entropy(model(x, edge_index)[data["train"]], y[data["train"]]).backward()
        optimiser.step()
        if epoch % 2:
            continue
        with torch.no_grad():
            right = (model.eval()(x, edge_index).argmax(dim=1) == y).float()
        if (valid := float(right[data["valid"]].mean())) > best[0]:
            best, best_epoch = (valid, float(right[data["test"]].mean())), epoch
        if epoch - best_epoch >= 30:
            break
    return best[1]


if __name__ == "__main__":
    arrays = {name: torch.from_numpy(array) for name, array in np.load(sys.argv[1]).items()}
    print(np.mean([accuracy(arrays, seed) for seed in range(5)]))
