"""The encoder's matrix products, by whichever of torch's two libraries is faster on this processor."""

import torch
from torch import Tensor

from tagboard.processor import prefers_onednn


class PlainLinear:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.weight, self.bias = weight, bias

    def __call__(self, x: Tensor) -> Tensor:
        return torch.addmm(self.bias, x, self.weight.T)

    def then_gelu(self, x: Tensor) -> Tensor:
        return torch.ops.aten.gelu_(self(x))

    def then_add(self, x: Tensor, residual: Tensor) -> Tensor:
        return (residual + self.bias).addmm_(x, self.weight.T)


class FusedLinear:
    """oneDNN's product, on weights that are laid out for it once."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.weight, self.bias = torch.ops.mkldnn._reorder_linear_weight(weight, 768), bias

    def __call__(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")

    def then_gelu(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "gelu", [], "none")

    def then_add(self, x: Tensor, residual: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise.binary(x, residual, self.weight, self.bias, "add")


def linear(weight: Tensor, bias: Tensor, dtype: torch.dtype) -> PlainLinear | FusedLinear:
    return (FusedLinear if prefers_onednn() else PlainLinear)(weight.to(dtype), bias.to(dtype))
