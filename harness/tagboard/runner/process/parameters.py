"""Counts a fitted model's parameters by looking through its attributes."""

import sys
from collections import deque
from collections.abc import Iterable, Mapping
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from scipy.sparse import issparse

from tagboard.contract import Context, Graph

_MAX_DEPTH = 6
_MAX_CONTAINER = 10_000  # a longer one holds data


def count_parameters(model: object, graph: Graph) -> int | None:
    """Torch parameters and float arrays, each once, but for the graph's own features. None if there are none."""
    torch: Any = sys.modules.get("torch")
    seen: dict[int, object] = {id(given): given for given in (graph, *graph.embeddings.values())}
    waiting: deque[tuple[Any, int]] = deque([(model, 0)])
    total = 0
    while waiting:
        value, depth = waiting.popleft()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, np.ndarray):
            total += value.size if value.dtype.kind == "f" else 0
        elif torch and isinstance(value, torch.Tensor):
            learned = isinstance(value, torch.nn.Parameter) or (value.is_leaf and value.requires_grad)
            total += value.numel() if learned and not torch.nn.parameter.is_lazy(value) else 0
        elif torch and isinstance(value, torch.nn.Module):
            waiting.extend((parameter, depth) for parameter in value.parameters())
        elif depth < _MAX_DEPTH:
            waiting.extend((part, depth + 1) for part in _parts(value))
    return total or None


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, Context | Graph | ModuleType | FunctionType | type) or issparse(value):
        return ()
    if isinstance(value, Mapping):
        return value.values() if len(value) <= _MAX_CONTAINER else ()
    if isinstance(value, list | tuple):
        return value if len(value) <= _MAX_CONTAINER else ()
    return getattr(value, "__dict__", {}).values()
