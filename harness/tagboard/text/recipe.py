"""How a model turns token outputs into one vector: its own settings, overridden by the manifest's."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tagboard.schema.manifest import Encoder

_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max", "lasttoken": "last"}
_POOLING_NAMES = {"cls": "cls", "mean": "mean", "max": "max", "lasttoken": "last"}


@dataclass(frozen=True)
class Recipe:
    pooling: str
    normalize: bool
    max_tokens: int | None


def plain_recipe(folder: Path, encoder: Encoder) -> Recipe | None:
    """None for a model that does more than pool and normalise: sentence-transformers runs those."""
    modules = read_json(folder / "modules.json") or []
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    settings = read_json(folder / "sentence_bert_config.json") or {}
    if (
        kinds not in ([], ["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        or (modules and modules[0]["path"])
        or settings.get("do_lower_case")
    ):
        return None
    own = (read_json(folder / modules[1]["path"] / "config.json") or {}) if modules else {"pooling_mode": "mean"}
    if encoder.prefix and not own.get("include_prompt", True):
        return None
    pooling = encoder.pooling or _own_pooling(own)
    tokenizer_limit = (read_json(folder / "tokenizer_config.json") or {}).get("model_max_length")
    max_tokens = encoder.max_tokens or settings.get("max_seq_length") or tokenizer_limit
    return Recipe(pooling, "Normalize" in kinds, max_tokens) if pooling else None


def _own_pooling(config: dict[str, Any]) -> str | None:
    if "pooling_mode" in config:
        return _POOLING_NAMES.get(str(config["pooling_mode"]))
    flags = [key.removeprefix("pooling_mode_") for key in config if key.startswith("pooling_mode_") and config[key]]
    return _POOLING_FLAGS.get(flags[0]) if len(flags) == 1 else None


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else None
