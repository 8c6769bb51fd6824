"""Graph encoders: modules that map `(x, view)` to new node vectors of the same shape, [n, width]."""

from typing import Any

import torch
from torch import Tensor, nn

from tagboard.models.message_passing import LAYERS, MessagePassingStack
from tagboard.models.sparse import SparseMatrix
from tagboard.models.view import GraphView


class Propagation(nn.Module):
    """Â^layers x, with no weights: NCN's encoder. With no layers, it reads no edge."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, x: Tensor, view: GraphView) -> Tensor:
        for _ in range(self.layers):
            x = view.normalized @ x
        return x


class HLGNN(nn.Module):
    """Σ γ_l Â^l x for l = 0 ... layers, with γ_l learned from 0.2 × 0.8^l (Zhang et al. 2024)."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.gamma = nn.Parameter(0.2 * 0.8 ** torch.arange(layers + 1.0))

    def forward(self, x: Tensor, view: GraphView) -> Tensor:
        return _Polynomial.apply(x, self.gamma, view.normalized)


class _Polynomial(torch.autograd.Function):
    """Â is symmetric, so the backward pass is the same polynomial and no power needs to be kept."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, gamma: Tensor, matrix: SparseMatrix) -> Tensor:
        ctx.matrix, ctx.gamma = matrix, gamma.tolist()
        ctx.save_for_backward(x)
        total = x * ctx.gamma[-1]
        for weight in reversed(ctx.gamma[:-1]):
            total = matrix.times(total).add_(x, alpha=weight)
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        x, total, by_gamma = ctx.saved_tensors[0].flatten(), torch.zeros_like(gradient), []
        for power, weight in enumerate(ctx.gamma):
            gradient = ctx.matrix.times(gradient) if power else gradient
            total.add_(gradient, alpha=weight)
            by_gamma.append(gradient.flatten() @ x)
        return total, torch.stack(by_gamma), None


def make_encoder(name: str, width: int, layers: int, dropout: float = 0.0) -> nn.Module:
    if name in ("none", "propagate"):
        return Propagation(0 if name == "none" else layers)
    if name == "hlgnn":
        return HLGNN(layers)
    if name in LAYERS:
        return MessagePassingStack(name, width, layers, dropout)
    raise ValueError(f"No graph encoder '{name}': use none, propagate, gcn, gat, sage, gin or hlgnn.")
