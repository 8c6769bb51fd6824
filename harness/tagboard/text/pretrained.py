"""Loading with transformers, without its two surprises: code from the hub, and weights that are made up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import PreTrainedModel


def loaded[Model](load: Callable[[dict[str, Any]], Model], dtype: torch.dtype) -> Model:
    """`load` gets the options for `from_pretrained`."""
    # Left open, a model's config could name an attention kernel to download and run.
    options = {"dtype": dtype, "use_safetensors": True, "attn_implementation": "sdpa"}
    try:
        return load(dict(options))
    except ValueError:  # not every architecture has it
        return load(options | {"attn_implementation": "eager"})


@contextmanager
def noting_lacking_weights() -> Iterator[list[str]]:
    """Yields the names of the weights that checkpoints loaded in the block lack. Each is NaN instead of random.

    So one that goes unused, such as BERT's pooler, does no harm, and any other shows in the output.
    sentence-transformers has no way to ask for them.
    """
    lacking: list[str] = []
    plain = vars(PreTrainedModel)["from_pretrained"]

    def from_pretrained(kind: type, *arguments: Any, **options: Any) -> PreTrainedModel:
        model, report = plain.__func__(kind, *arguments, **options, output_loading_info=True)
        for name, weight in model.state_dict().items():
            if name in report["missing_keys"] and weight.is_floating_point():
                weight.fill_(torch.nan)
                lacking.append(name)
        return model

    PreTrainedModel.from_pretrained = classmethod(from_pretrained)
    try:
        yield lacking
    finally:
        PreTrainedModel.from_pretrained = plain
