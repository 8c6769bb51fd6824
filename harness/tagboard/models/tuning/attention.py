"""One query per head attending to cached token states, which are read where they lie."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray
from torch import Tensor

from tagboard.contract import TokenStates
from tagboard.models.structure.compiled import compiled

type _Four = tuple[Any, Any, Any, Any]
# These allocate nothing, and counting references to their arrays would cost as much as their arithmetic.
_inlined = numba.njit(fastmath={"reassoc", "contract"}, error_model="numpy", forceinline=True, _nrt=False)


def attend(queries: Tensor, states: TokenStates, nodes: NDArray, bias: Tensor | None) -> Tensor:
    """softmax(q Hᵀ + bias) H, for queries [B, heads, width], each node's states H, and bias [heads, T]."""
    if queries.is_cpu and queries.shape[1] % 4 == 0:
        return _InPlace.apply(queries, states, nodes, bias)
    return attend_padded(queries, states, nodes, bias)


def attend_padded(queries: Tensor, states: TokenStates, nodes: NDArray, bias: Tensor | None) -> Tensor:
    tokens, real = (torch.from_numpy(each).to(queries.device) for each in states.padded(nodes))
    scores = queries @ tokens.mT + (0 if bias is None else bias[:, : real.shape[1]])
    return scores.masked_fill(~real[:, None], -torch.inf).softmax(-1) @ tokens


class _InPlace(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, states: TokenStates, nodes: NDArray, bias: Tensor | None) -> Tensor:
        heads, longest = queries.shape[1], int(states.lengths[nodes].max(initial=0))
        shares = np.zeros((len(nodes), heads, longest), np.float32)
        if bias is not None:
            shares += bias[:, :longest].numpy()
        ctx.sweep = lambda vectors, backward: _over_blocks(states, nodes, shares, vectors, backward)
        return ctx.sweep(queries, False)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return ctx.sweep(gradient, True), None, None, None


def _over_blocks(states: TokenStates, nodes: NDArray, shares: NDArray, vectors: Tensor, backward: bool) -> Tensor:
    given = vectors.detach().contiguous().numpy()
    out, blocks = np.empty_like(given), states.block_of[nodes]
    starts, lengths = (each[nodes].astype(np.int64) for each in (states.starts, states.lengths))
    for block in np.unique(blocks):
        halves, rows = states.blocks[block].view(np.uint16), np.flatnonzero(blocks == block)
        _sweep(halves, rows, starts, lengths, given, shares, out, backward)
    return torch.from_numpy(out)


@intrinsic
def _from_half(typing_context: Any, bits: Any) -> tuple[Any, Callable[..., Any]]:
    """Numba has no float16 on a CPU, but LLVM has."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fpext(builder.bitcast(arguments[0], ir.HalfType()), ir.FloatType())

    return numba.float32(numba.uint16), emit


@compiled
def _sweep(
    halves: NDArray,
    rows: NDArray,
    starts: NDArray,
    lengths: NDArray,
    vectors: NDArray,
    shares: NDArray,
    out: NDArray,
    backward: bool,
) -> None:
    """Both passes are (f(H vᵀ))ᵀ H: f is softmax going forward, and its derivative going back.

    `shares` [B, heads, T] comes in as the bias and leaves as the attention, which the backward pass reads.
    """
    heads = vectors.shape[1]
    # Work goes in tiles of four tokens by four heads, whose 16 sums stay in registers.
    products = np.empty((heads, shares.shape[2] + 3), np.float32)
    for row in rows:
        length = lengths[row]
        text = halves[starts[row] : starts[row] + length]
        for token in range(0, length, 4):
            for head in range(0, heads, 4):
                _multiply(_four_rows(text, token), _four_rows(vectors[row], head), products[head:, token:])
        for head in range(heads):
            if backward:
                _softmax_gradient(products[head, :length], shares[row, head])
            else:
                _softmax(products[head, :length], shares[row, head])
        products[:, length : length + 3], out[row] = 0, 0
        for token in range(0, length, 4):
            for head in range(0, heads, 4):
                _accumulate(_four_rows(text, token), products[head:, token:], _four_rows(out[row], head))


@numba.njit(inline="always")
def _four_rows(matrix: NDArray, first: int) -> _Four:
    """Past the end, the last row repeats."""
    last = len(matrix) - 1
    return matrix[first], matrix[min(first + 1, last)], matrix[min(first + 2, last)], matrix[min(first + 3, last)]


@_inlined
def _column(tokens: _Four, at: int) -> _Four:
    return _from_half(tokens[0][at]), _from_half(tokens[1][at]), _from_half(tokens[2][at]), _from_half(tokens[3][at])


@_inlined
def _plus(sums: _Four, x: _Four, factor: float) -> _Four:
    return sums[0] + x[0] * factor, sums[1] + x[1] * factor, sums[2] + x[2] * factor, sums[3] + x[3] * factor


@_inlined
def _dot(total: float, x: _Four, y: _Four) -> float:
    return total + x[0] * y[0] + x[1] * y[1] + x[2] * y[2] + x[3] * y[3]


@_inlined
def _multiply(tokens: _Four, vectors: _Four, tile: NDArray) -> None:
    """tile[h, t] = tokens[t] · vectors[h]."""
    zero = np.float32(0)
    a = b = c = d = (zero, zero, zero, zero)
    for at in range(len(tokens[0])):
        x = _column(tokens, at)
        a, b = _plus(a, x, vectors[0][at]), _plus(b, x, vectors[1][at])
        c, d = _plus(c, x, vectors[2][at]), _plus(d, x, vectors[3][at])
    for token in range(4):
        tile[0, token], tile[1, token], tile[2, token], tile[3, token] = a[token], b[token], c[token], d[token]


@_inlined
def _accumulate(tokens: _Four, tile: NDArray, sums: _Four) -> None:
    """sums[h] += Σ tile[h, t] tokens[t]."""
    a, b = (tile[0, 0], tile[0, 1], tile[0, 2], tile[0, 3]), (tile[1, 0], tile[1, 1], tile[1, 2], tile[1, 3])
    c, d = (tile[2, 0], tile[2, 1], tile[2, 2], tile[2, 3]), (tile[3, 0], tile[3, 1], tile[3, 2], tile[3, 3])
    for at in range(len(tokens[0])):
        x = _column(tokens, at)
        sums[0][at], sums[1][at] = _dot(sums[0][at], x, a), _dot(sums[1][at], x, b)
        sums[2][at], sums[3][at] = _dot(sums[2][at], x, c), _dot(sums[3][at], x, d)


@_inlined
def _softmax(scores: NDArray, shares: NDArray) -> None:
    top, total = np.float32(-np.inf), np.float32(0)
    for token in range(len(scores)):
        scores[token] += shares[token]
        top = max(top, scores[token])
    for token in range(len(scores)):
        # The floor keeps shares clear of subnormal numbers, on which processors crawl.
        scores[token] = _exp(max(scores[token] - top, np.float32(-40)))
        total += scores[token]
    for token in range(len(scores)):
        shares[token] = scores[token] = scores[token] / total


@_inlined
def _exp(x: float) -> np.float32:
    """(exp(x / 256))^256 by Taylor's series, good to float32 for -40 <= x <= 0. Unlike libm's, it vectorises."""
    y, series = x / 256, 1.0
    for order in range(7, 0, -1):
        series = 1 + series * y * (1 / order)
    return np.float32(series**256)


@_inlined
def _softmax_gradient(gradient: NDArray, shares: NDArray) -> None:
    mean = np.float32(0)
    for token in range(len(gradient)):
        mean += shares[token] * gradient[token]
    for token in range(len(gradient)):
        gradient[token] = shares[token] * (gradient[token] - mean)
