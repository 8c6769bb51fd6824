"""Any transformers model with its top blocks open, on the library's ordinary path."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from tagboard.contract import Graph

_TOKENS_AT_ONCE = 4096


class OpenEncoder(nn.Module):
    """Maps `(graph, nodes)` to the output at each text's first token, or for a decoder its last, [B, width].

    The top `blocks` train; with None, or where blocks share their weights, the whole model does.
    """

    def __init__(self, folder: Path, blocks: int | None, prefix: str = "", max_tokens: int = 256) -> None:
        from transformers import AutoModel, AutoTokenizer  # seconds that the fast path should not pay

        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        model = AutoModel.from_pretrained(
            folder, dtype=torch.float32, attn_implementation="eager", use_safetensors=True
        )
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model
        self.prefix, self.width = prefix, model.config.hidden_size
        self.max_tokens = min(max_tokens, self.tokenizer.model_max_length)
        self.causal = any(name.endswith(("ForCausalLM", "LMHeadModel")) for name in model.config.architectures or [])
        stacks = [each for each in self.model.modules() if isinstance(each, nn.ModuleList)]
        stack = next((each for each in stacks if len(each) == model.config.num_hidden_layers), None)
        if blocks is not None and stack is not None:
            self.model.requires_grad_(False)
            stack[-blocks:].requires_grad_(True)

    def forward(self, graph: Graph, nodes: NDArray) -> Tensor:
        texts = [self.prefix + graph.texts[node] for node in nodes.tolist()]
        tokens = self.tokenizer(texts, truncation=True, max_length=self.max_tokens)["input_ids"]
        tokens = [torch.tensor(ids or [self.tokenizer.eos_token_id or 0]) for ids in tokens]
        order, outputs, done = np.argsort([-len(ids) for ids in tokens], kind="stable"), [], 0
        while done < len(order):
            rows = order[done : done + max(_TOKENS_AT_ONCE // len(tokens[order[done]]), 1)]
            # A step has thousands of texts: their activations are computed again rather than kept.
            outputs.append(checkpoint(self._encode, [tokens[row] for row in rows], use_reentrant=False))
            done += len(rows)
        return torch.cat(outputs)[torch.from_numpy(order.argsort())]

    def _encode(self, tokens: list[Tensor]) -> Any:
        ids = pad_sequence(tokens, True, self.tokenizer.pad_token_id or 0).to(self.model.device)
        lengths = torch.tensor([len(each) for each in tokens], device=ids.device)
        mask = torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]
        options = {"use_cache": False} if self.causal else {}
        outputs = self.model(input_ids=ids, attention_mask=mask.long(), **options).last_hidden_state
        return outputs[torch.arange(len(ids)), (lengths - 1) * self.causal]
