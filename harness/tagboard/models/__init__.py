"""The reference methods and their parts. Each is imported on first use: a heuristic needs no torch."""

from importlib import import_module
from typing import Any

_MODULES: dict[str, str] = {}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'tagboard.models' has no attribute {name!r}")
    return getattr(import_module(f"tagboard.models.{_MODULES[name]}"), name)
