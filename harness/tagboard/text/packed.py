"""The fast path: a BERT-like encoder on texts laid end to end, so that no work goes into padding."""

import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from tagboard.checkpoint import Checkpoint
from tagboard.errors import TagboardError
from tagboard.text.recipe import Recipe

_ROW_STEP = 32  # oneDNN compiles a kernel for each number of rows, so there should be few such numbers


class PackedEncoder:
    batch_tokens = 768

    def __init__(self, folder: Path, recipe: Recipe, dtype: torch.dtype) -> None:
        checkpoint = Checkpoint(folder)
        self.recipe, self.dtype, self.epsilon = recipe, dtype, checkpoint.epsilon
        self.words = checkpoint["embeddings.word_embeddings.weight"]
        self.positions = checkpoint["embeddings.position_embeddings.weight"]
        self.norm = checkpoint["embeddings.LayerNorm.weight"], checkpoint["embeddings.LayerNorm.bias"]
        self.parameters = sum(each.numel() for each in (self.words, self.positions, *self.norm))
        self.pad = None if checkpoint.kind == "bert" else checkpoint.config.get("pad_token_id", 1)
        if checkpoint.kind != "mpnet":
            types = checkpoint["embeddings.token_type_embeddings.weight"]
            self.positions = self.positions + types[0]
            self.parameters += types.numel()
        self.blocks = [_Block(checkpoint, index, dtype) for index in range(checkpoint.depth)]
        self.parameters += sum(block.parameters for block in self.blocks)

        room = len(self.positions) - (0 if self.pad is None else self.pad + 1)
        limit = min(recipe.max_tokens or room, room)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(limit)
        steps = torch.arange(limit)
        bias = checkpoint.position_bias(steps - steps[:, None])
        self.bias = None if bias is None else bias.to(dtype).contiguous()

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]
        if not all(tokens):
            raise TagboardError("Its tokenizer gives no token for an empty text: set a `prefix`.")
        return tokens

    def __call__(self, tokens: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        """Embeddings [texts, d], and the last block's input [tokens, width]."""
        x = self.words[tokens] + self.positions[torch.cat([*map(self._places, tokens.split(lengths))])]
        x = functional.layer_norm(x, x.shape[1:], *self.norm, self.epsilon).to(self.dtype)
        x = functional.pad(x, (0, 0, 0, -len(x) % _ROW_STEP))
        runs = [(len(list(run)), length) for length, run in groupby(lengths)]
        for block in self.blocks:
            states, x = x, block(x, runs, self.bias)
        outputs = x[: len(tokens)].float().split([count * length for count, length in runs])
        pooled = torch.cat([self._pool(each.unflatten(0, run)) for each, run in zip(outputs, runs, strict=True)])
        return functional.normalize(pooled) if self.recipe.normalize else pooled, states[: len(tokens)]

    def _places(self, text: Tensor) -> Tensor:
        if self.pad is None:
            return torch.arange(len(text))
        counted = text != self.pad  # MPNet and RoBERTa count on from the padding token's id, and skip it
        return counted.cumsum(0) * counted + self.pad

    def _pool(self, outputs: Tensor) -> Tensor:
        match self.recipe.pooling:
            case "mean":
                return outputs.mean(1)
            case "max":
                return outputs.amax(1)
            case position:
                return outputs[:, 0 if position == "cls" else -1]


class _Linear:
    def __init__(self, weight: Tensor, bias: Tensor, dtype: torch.dtype) -> None:
        self.weight, self.bias = weight.to(dtype).T, bias.to(dtype)

    def __call__(self, x: Tensor) -> Tensor:
        return torch.addmm(self.bias, x, self.weight)

    def then_add(self, x: Tensor, residual: Tensor) -> Tensor:
        return (residual + self.bias).addmm_(x, self.weight)


class _Block:
    def __init__(self, checkpoint: Checkpoint, index: int, dtype: torch.dtype) -> None:
        weights = checkpoint.block(index)
        self.heads, self.epsilon = checkpoint.heads, checkpoint.epsilon
        self.parameters = sum(each.numel() for each in weights.values())

        def terms(part: str) -> tuple[Tensor, Tensor]:
            return weights[f"{part}.weight"], weights[f"{part}.bias"]

        scale = 1 / math.sqrt(checkpoint.width // self.heads)
        query = [each * scale for each in terms("query")]
        weight, bias = (torch.cat(each) for each in zip(query, terms("key"), terms("value"), strict=True))
        self.project = _Linear(weight, bias, dtype)
        self.mix, self.expand, self.contract = (_Linear(*terms(part), dtype) for part in ("mix", "expand", "contract"))
        self.norms = [[each.to(dtype) for each in terms(part)] for part in ("attention_norm", "output_norm")]

    def __call__(self, x: Tensor, runs: list[tuple[int, int]], bias: Tensor | None) -> Tensor:
        projected, attended, start = self.project(x), torch.zeros_like(x), 0
        for count, length in runs:
            rows = slice(start, start := start + count * length)
            query, key, value = projected[rows].view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            out = attended[rows].view(count, length, self.heads, -1).transpose(1, 2)
            _attend(query, key, value, None if bias is None else bias[:, :length, :length], out)
        x = self._norm(0, self.mix.then_add(attended, x))
        return self._norm(1, self.contract.then_add(torch.ops.aten.gelu_(self.expand(x)), x))

    def _norm(self, which: int, x: Tensor) -> Tensor:
        weight, bias = self.norms[which]
        return functional.layer_norm(x, x.shape[1:], weight, bias, self.epsilon)


def _attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, out: Tensor) -> None:
    def scores() -> Tensor:
        products = query @ key.mT
        return products if bias is None else products.add_(bias)

    # Softmax shifts each row by its maximum against overflow, at several times the cost of looking afterwards.
    weights = scores().exp_()
    totals = weights.sum(-1, keepdim=True)
    least, most = totals.aminmax()
    if least.item() > 1e-30 and most.item() < 1e30:
        torch.div(weights @ value, totals, out=out)
    else:
        out.copy_(scores().softmax(-1) @ value)
