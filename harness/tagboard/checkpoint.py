"""The weights of a BERT-like encoder under one set of names, read without importing transformers."""

import json
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tagboard.errors import TagboardError

if TYPE_CHECKING:
    from torch import Tensor

_BERT = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}
_MPNET = _BERT | {
    "query": "attention.attn.q",
    "key": "attention.attn.k",
    "value": "attention.attn.v",
    "mix": "attention.attn.o",
    "attention_norm": "attention.LayerNorm",
}
_BLOCK_PARTS = {"bert": _BERT, "roberta": _BERT, "xlm-roberta": _BERT, "mpnet": _MPNET}
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


class Checkpoint:
    """A model folder whose blocks are attention, norm, a GELU network and another norm."""

    def __init__(self, folder: Path) -> None:
        from safetensors import safe_open

        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self.kind: str = self.config["model_type"]
        self.depth: int = self.config["num_hidden_layers"]
        self.heads: int = self.config["num_attention_heads"]
        self.width: int = self.config["hidden_size"]
        self.epsilon: float = self.config.get("layer_norm_eps", 1e-12)
        self._file = safe_open(folder / "model.safetensors", "pt")
        self._stored = {_plain_name(name): name for name in self._file.keys()}  # noqa: SIM118

    @staticmethod
    def can_read(folder: Path) -> bool:
        if not ((folder / "config.json").is_file() and (folder / "model.safetensors").is_file()):
            return False
        config = json.loads((folder / "config.json").read_bytes())
        return (
            config.get("model_type") in _BLOCK_PARTS
            and config.get("hidden_act", "gelu") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and not config.get("is_decoder")
            and "auto_map" not in config  # such a model's code is its own, whatever its type says
        )

    def __contains__(self, name: str) -> bool:
        return name in self._stored

    def __getitem__(self, name: str) -> Tensor:
        if name not in self:
            raise lacking_weights([name])
        return self._file.get_tensor(self._stored[name]).float()

    def block(self, index: int) -> dict[str, Tensor]:
        """`query.weight`, `query.bias` and so on, in float32."""
        return {
            f"{part}.{kind}": self[f"encoder.layer.{index}.{stored}.{kind}"]
            for part, stored in _BLOCK_PARTS[self.kind].items()
            for kind in ("weight", "bias")
        }

    def position_bias(self, offsets: Tensor) -> Tensor | None:
        """What MPNet adds to attention scores: [heads, *offsets.shape], for key minus query positions."""
        if self.kind != "mpnet":
            return None
        # Each side has 16 buckets: 8 for exact distances, and 8 that widen up to a distance of 128.
        distance = offsets.abs()
        far = 8 + ((distance.clamp(min=8) / 8).log() / math.log(16) * 8).long()
        buckets = distance.where(distance < 8, far.clamp(max=15)) + 16 * (offsets > 0)
        return self["encoder.relative_attention_bias.weight"].T[:, buckets]


def lacking_weights(names: list[str]) -> TagboardError:
    listed = ", ".join(sorted(names)[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    return TagboardError(
        f"Its checkpoint lacks weights that would be used ({listed}). Choose a model that was trained for this use."
    )


def _plain_name(stored: str) -> str:
    """Checkpoints with a task head put a prefix on each name, and old ones name a norm's terms in Greek."""
    *path, last = re.sub(r"^(bert|roberta|mpnet)\.", "", stored).split(".")
    return ".".join([*path, _OLD_NAMES.get(last, last)])
