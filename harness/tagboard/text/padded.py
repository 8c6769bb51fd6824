"""The general path: any model that sentence-transformers loads, on any device, in padded batches."""

from collections.abc import Sequence
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tagboard.errors import TagboardError
from tagboard.schema.manifest import Encoder
from tagboard.text.recipe import read_json

_NO_LIMIT = 2**30  # a tokenizer without one states 1e30, which overflows


class PaddedEncoder:
    def __init__(self, folder: Path, encoder: Encoder, device: str, dtype: torch.dtype) -> None:
        for module in read_json(folder / "modules.json") or []:
            if not module["type"].startswith("sentence_transformers."):
                raise TagboardError(f"It needs code of its own ({module['type']}), which Tagboard does not run.")
        self.model = _load(folder, device, dtype).eval()
        first = self.model[0]
        if not isinstance(first, Transformer):
            raise TagboardError("It is no transformer. Declare it under [downloads] and load it in the entry.")
        if encoder.pooling:
            mode = "lasttoken" if encoder.pooling == "last" else encoder.pooling
            for index, module in enumerate(list(self.model)):
                if isinstance(module, Pooling):
                    self.model[index] = Pooling(first.get_embedding_dimension(), mode)
        first.model.config.output_hidden_states = encoder.token_states
        first.model.config.use_cache = False
        self.tokenizer = first.tokenizer
        room = getattr(first.model.config, "max_position_embeddings", None) or _NO_LIMIT
        if hasattr(getattr(first.model, "embeddings", None), "padding_idx"):
            room -= first.model.embeddings.padding_idx + 1  # RoBERTa's kind counts positions from there
        self.limit = min(encoder.max_tokens or self.model.max_seq_length or room, room if room > 0 else _NO_LIMIT)
        self.parameters = sum(each.numel() for name, each in self.model.named_parameters() if "pooler" not in name)
        self.batch_tokens = 1024 * torch.get_num_threads() if device == "cpu" else 16384

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        tokens = self.tokenizer(list(texts), truncation=True, max_length=self.limit)["input_ids"]
        # A decoder's tokenizer may give nothing for an empty text; the end-of-text token then stands for it.
        return [ids or [self.tokenizer.eos_token_id or 0] for ids in tokens]

    def __call__(self, tokens: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        device = self.model.device
        ids = pad_sequence(list(tokens.split(lengths)), True, self.tokenizer.pad_token_id or 0).to(device)
        mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)
        output = self.model({"input_ids": ids, "attention_mask": mask.long()})
        layers = output.get("all_layer_embeddings")
        return output["sentence_embedding"], layers[-2][mask] if layers else torch.empty(len(tokens), 0)


def _load(folder: Path, device: str, dtype: torch.dtype) -> SentenceTransformer:
    def load(attention: str) -> SentenceTransformer:
        # Left open, a model's config could name an attention kernel to download and run.
        options = {"dtype": dtype, "attn_implementation": attention, "use_safetensors": True}
        return SentenceTransformer(str(folder), device=device, local_files_only=True, model_kwargs=options)

    try:
        return load("sdpa")
    except ValueError:  # not every architecture has it
        return load("eager")
