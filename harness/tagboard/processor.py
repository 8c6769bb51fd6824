"""How this process multiplies matrices: with which library, and in which precision."""

import os

from tagboard.errors import TagboardError

PRECISIONS = ("bfloat16", "float32")
_trained_in: set[str] = set()


def prefers_onednn() -> bool:
    """oneDNN wins where it can use AVX-512, which the default library leaves idle on AMD. Elsewhere it loses."""
    import torch

    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def requested_precision() -> str | None:
    """What TAGBOARD_PRECISION asks for, if it is set."""
    chosen = os.environ.get("TAGBOARD_PRECISION") or None
    if chosen and chosen not in PRECISIONS:
        raise TagboardError(f"TAGBOARD_PRECISION is '{chosen}': set it to bfloat16 or float32, or unset it.")
    return chosen


def record_training_precision(precision: str) -> None:
    _trained_in.add(precision)


def training_precision() -> str | None:
    """The lowest precision that a reference layer has trained in, in this process; None if none has trained."""
    return next((precision for precision in PRECISIONS if precision in _trained_in), None)


def forget_training_precision() -> None:
    _trained_in.clear()
