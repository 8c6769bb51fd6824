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

_SMALL_PRODUCT = 1_000_000  # up to this many multiplications, OpenBLAS does not first copy its operands


def attend(queries: Tensor, states: TokenStates, nodes: NDArray, bias: Tensor | None) -> Tensor:
    """softmax(q Hᵀ + bias) H, for queries [B, heads, width], each node's states H, and bias [heads, T]."""
    if queries.is_cpu:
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
        shares = np.zeros((len(nodes), longest, heads), np.float32)
        if bias is not None:
            shares += bias[:, :longest].T.numpy()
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

    `shares` [B, T, heads] comes in as the bias and leaves as the attention, which the backward pass reads.
    """
    _, heads, width = vectors.shape
    tile = max(_SMALL_PRODUCT // (heads * width), 1)
    tokens = np.empty((shares.shape[1], width), np.float32)
    products = np.empty((shares.shape[1], heads), np.float32)
    part = np.empty((heads, width), np.float32)
    for row in rows:
        length, total = lengths[row], out[row]
        for first in range(0, length, tile):
            last = min(first + tile, length)
            source, target = halves[starts[row] + first : starts[row] + last].ravel(), tokens[first:last].ravel()
            for index in range(source.size):
                target[index] = _from_half(source[index])
            np.dot(tokens[first:last], vectors[row].T, products[first:last])
        if backward:
            _softmax_gradient(products[:length], shares[row])
        else:
            _softmax(products[:length], shares[row])
        for first in range(0, length, tile):
            last = min(first + tile, length)
            np.dot(products[first:last].T, tokens[first:last], part if first else total)
            if first:
                for head in range(heads):
                    for column in range(width):
                        total[head, column] += part[head, column]


@compiled
def _softmax(scores: NDArray, shares: NDArray) -> None:
    length, heads = scores.shape
    for head in range(heads):
        top, total = np.float32(-np.inf), np.float32(0)
        for token in range(length):
            scores[token, head] += shares[token, head]
            top = max(top, scores[token, head])
        for token in range(length):
            # The floor keeps shares clear of subnormal numbers, on which processors crawl.
            scores[token, head] = np.exp(max(scores[token, head] - top, np.float32(-40)))
            total += scores[token, head]
        for token in range(length):
            shares[token, head] = scores[token, head] = scores[token, head] / total


@compiled
def _softmax_gradient(gradient: NDArray, shares: NDArray) -> None:
    length, heads = gradient.shape
    for head in range(heads):
        mean = np.float32(0)
        for token in range(length):
            mean += shares[token, head] * gradient[token, head]
        for token in range(length):
            gradient[token, head] = shares[token, head] * (gradient[token, head] - mean)
