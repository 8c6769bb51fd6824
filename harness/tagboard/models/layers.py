"""Dense layers that are several times faster than torch's own on a CPU, and the same elsewhere."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from tagboard.processor import prefers_onednn, record_training_precision, requested_precision

_ONEDNN = prefers_onednn()
_BFLOAT16 = _ONEDNN and torch.cpu._is_avx512_bf16_supported()


def for_training(x: Tensor) -> Tensor:
    """x as bfloat16 on a CPU that multiplies those natively, unless TAGBOARD_PRECISION says otherwise.

    Weights and answers stay float32.
    """
    precision = requested_precision() or ("bfloat16" if _BFLOAT16 and x.is_cpu else "float32")
    record_training_precision(precision)
    return x.bfloat16() if precision == "bfloat16" else x


class Linear(nn.Linear):
    """Computes in the precision of its input, and through oneDNN where no gradient is needed."""

    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            record_training_precision("bfloat16" if x.dtype == torch.bfloat16 else "float32")
        weight, bias = self.weight.to(x.dtype), None if self.bias is None else self.bias.to(x.dtype)
        if _ONEDNN and x.is_cpu and x.dtype == torch.float32 and len(x) and not torch.is_grad_enabled():
            return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
        return functional.linear(x, weight, bias)


class Dropout(nn.Dropout):
    """On a CPU, drawing a mask costs more than the layer before it, so masks are windows on one long draw."""

    _WINDOWS = 2**16

    def __init__(self, p: float) -> None:
        if not 0 <= p < 1:
            raise ValueError(f"A dropout rate must be at least 0 and below 1, not {p}.")
        super().__init__(p)
        self._draw = torch.empty(0)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_draw": torch.empty(0)}

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.p):
            return x
        if not x.is_cpu:
            return super().forward(x)
        size = x.numel()
        if len(self._draw) < size + self._WINDOWS or self._draw.dtype != x.dtype:
            spare = size // 4 + self._WINDOWS  # batches vary in size
            self._draw = torch.rand(size + spare).ge_(self.p).div_(1 - self.p).to(x.dtype)
        start = int(torch.randint(self._WINDOWS, ()))
        return x * self._draw[start : start + size].view(x.shape)


class MLP(nn.Sequential):
    """Linear maps between the `widths`, with layer norm (if `norm`), dropout and ReLU between them.

    With `activate_last`, those follow the last map too. The output is float32.
    """

    def __init__(self, *widths: int, dropout: float = 0.0, norm: bool = False, activate_last: bool = False) -> None:
        super().__init__()
        for depth, (before, after) in enumerate(pairwise(widths), 2):
            self.append(Linear(before, after))
            if depth < len(widths) or activate_last:
                self.extend([nn.LayerNorm(after)] * norm + [Dropout(dropout), nn.ReLU(inplace=True)])

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(for_training(x) if self.training else x).float()
