"""The last block of a BERT-like encoder, for the first token alone, on cached token states."""

import math
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from tagboard.checkpoint import Checkpoint
from tagboard.contract import Graph, TokenStates
from tagboard.models.layers import Dropout, Linear, for_training
from tagboard.models.sparse import gather

_TEXTS_AT_ONCE = 32  # their token states should stay in the processor's cache


class LastBlock(nn.Module):
    """Maps `(graph, nodes)` to the block's output at each text's first token, [B, width].

    With q that token's query and H the states, a head's scores are (W_kᵀ q) · H and its output is
    W_v (p H) + b_v, so no key or value is projected per token. The key's bias cancels in the softmax.
    `exact` keeps products in float32 on a processor that has bfloat16.
    """

    position_bias: Tensor | None

    def __init__(self, folder: Path, encoder: str, dropout: float = 0.0, *, exact: bool = False) -> None:
        super().__init__()
        checkpoint = Checkpoint(folder)
        weights = checkpoint.block(checkpoint.depth - 1)
        del weights["key.bias"]
        self.encoder, self.exact, self.heads, self.width = encoder, exact, checkpoint.heads, checkpoint.width
        width, inner = self.width, len(weights["expand.bias"])
        with torch.device("meta"):  # drawing initial weights would be wasted
            self.query, self.value, self.mix = (Linear(width, width) for _ in range(3))
            self.key = Linear(width, width, bias=False)
            self.expand, self.contract = Linear(width, inner), Linear(inner, width)
            self.attention_norm, self.output_norm = (nn.LayerNorm(width, checkpoint.epsilon) for _ in range(2))
        self.load_state_dict({name: weight.clone() for name, weight in weights.items()}, assign=True)
        self.dropout = Dropout(dropout)
        bias = checkpoint.position_bias(torch.arange(checkpoint.config["max_position_embeddings"]))
        self.register_buffer("position_bias", bias, persistent=False)

    def forward(self, graph: Graph, nodes: NDArray) -> Tensor:
        states = graph.token_states[self.encoder]
        x = torch.from_numpy(states.first(nodes)).to(self.key.weight.device).float()
        queries = self.query(self._cheap(x)) / math.sqrt(self.width // self.heads)
        keys, values = (self._cheap(each.weight).view(self.heads, -1, self.width) for each in (self.key, self.value))
        by_length, attended = np.argsort(states.lengths[nodes], kind="stable"), []  # so that little is padding
        folded = gather(queries, by_length).to(keys.dtype).unflatten(1, (self.heads, -1))
        for number, some in enumerate(folded.split(_TEXTS_AT_ONCE)):
            own = nodes[by_length[number * _TEXTS_AT_ONCE :][: len(some)]]
            sums = _attend(_by_head(some, keys, torch.float32), states, own, self.position_bias)
            attended.append(_by_head(sums.to(values.dtype), values.mT, values.dtype).flatten(1))
        in_order = gather(torch.cat(attended), by_length.argsort()).to(values.dtype)
        mixed = self.mix(in_order + self._cheap(self.value.bias))
        x = self.attention_norm(x + self.dropout(mixed))
        return self.output_norm(x + self.dropout(self.contract(functional.gelu(self.expand(self._cheap(x))))))

    def _cheap(self, x: Tensor) -> Tensor:
        return x if self.exact else for_training(x)


def _by_head(x: Tensor, weights: Tensor, dtype: torch.dtype) -> Tensor:
    """[B, heads, a] × [heads, a, b] -> [B, heads, b]."""
    return (x.transpose(0, 1) @ weights).transpose(0, 1).to(dtype, memory_format=torch.contiguous_format)


def _attend(queries: Tensor, states: TokenStates, nodes: NDArray, bias: Tensor | None) -> Tensor:
    """softmax(q Hᵀ + bias) H, for queries [B, heads, width], each node's states H, and bias [heads, T]."""
    tokens = (
        pad_sequence([torch.from_numpy(states[node]) for node in nodes], batch_first=True).to(queries.device).float()
    )
    is_padding = torch.from_numpy(np.arange(tokens.shape[1]) >= states.lengths[nodes, None]).to(queries.device)
    scores = queries @ tokens.mT + (0 if bias is None else bias[:, : tokens.shape[1]])
    return scores.masked_fill(is_padding[:, None], -torch.inf).softmax(-1) @ tokens
