"""The general path: any model that sentence-transformers loads, on any device, in padded batches."""

from collections.abc import Sequence
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tagboard.checkpoint import lacking_weights
from tagboard.errors import TagboardError
from tagboard.schema.manifest import Encoder
from tagboard.text.pretrained import loaded, noting_lacking_weights
from tagboard.text.recipe import read_json

_NO_LIMIT = 2**30  # a tokenizer without one states 1e30, which overflows


class PaddedEncoder:
    def __init__(self, folder: Path, encoder: Encoder, device: str, dtype: torch.dtype) -> None:
        _refuse_own_code(folder)
        with noting_lacking_weights() as lacking:
            self.model = loaded(
                lambda options: SentenceTransformer(
                    str(folder), device=device, local_files_only=True, model_kwargs=options
                ),
                dtype,
            ).eval()
        first = self.model[0]
        if not isinstance(first, Transformer):
            raise TagboardError("It is no transformer. Declare it under [downloads] and load it in the entry.")
        if encoder.pooling:
            mode = "lasttoken" if encoder.pooling == "last" else encoder.pooling
            for index, module in enumerate(list(self.model)):
                if isinstance(module, Pooling):
                    self.model[index] = Pooling(
                        first.get_embedding_dimension(), mode, include_prompt=module.include_prompt
                    )
        first.model.config.output_hidden_states = encoder.token_states
        first.model.config.use_cache = False
        self.tokenizer = first.tokenizer
        room = getattr(first.model.config, "max_position_embeddings", None) or _NO_LIMIT
        if hasattr(getattr(first.model, "embeddings", None), "padding_idx"):
            room -= first.model.embeddings.padding_idx + 1  # RoBERTa's kind counts positions from there
        self.limit = min(encoder.max_tokens or self.model.max_seq_length or room, room if room > 0 else _NO_LIMIT)
        self.parameters = sum(each.numel() for name, each in self.model.named_parameters() if "pooler" not in name)
        self.batch_tokens = 1024 * torch.get_num_threads() if device == "cpu" else 16384
        self.prefix_length = self._prefix_length(encoder.prefix)
        if lacking:
            [tokens] = self.tokenize(["Any text"])
            if not self(torch.tensor(tokens), [len(tokens)])[0].isfinite().all():
                raise lacking_weights(lacking)

    def _prefix_length(self, prefix: str) -> int:
        """The tokens that a pooling with `include_prompt = false` leaves out, counted as the library does."""
        if not prefix:
            return 0
        [tokens] = self.tokenize([prefix])
        return len(tokens) - (tokens[-1] in self.tokenizer.all_special_ids)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        tokens = self.tokenizer(list(texts), truncation=True, max_length=self.limit)["input_ids"]
        # A decoder's tokenizer may give nothing for an empty text; the end-of-text token then stands for it.
        return [ids or [self.tokenizer.eos_token_id or 0] for ids in tokens]

    def __call__(self, tokens: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        device = self.model.device
        ids = pad_sequence(list(tokens.split(lengths)), True, self.tokenizer.pad_token_id or 0).to(device)
        mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)
        output = self.model({"input_ids": ids, "attention_mask": mask.long(), "prompt_length": self.prefix_length})
        layers = output.get("all_layer_embeddings")
        return output["sentence_embedding"], layers[-2][mask] if layers else torch.empty(len(tokens), 0)


def _refuse_own_code(folder: Path) -> None:
    modules = read_json(folder / "modules.json") or []
    own = [module["type"] for module in modules if not module["type"].startswith("sentence_transformers.")]
    for path in sorted({"", *(module["path"] for module in modules)}):
        if (read_json(folder / path / "config.json") or {}).get("auto_map"):
            own.append("`auto_map` in its config.json")
    if own:
        raise TagboardError(f"It needs code of its own ({own[0]}), which Tagboard does not run. Choose another model.")
