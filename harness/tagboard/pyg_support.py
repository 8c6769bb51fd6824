"""What torch-geometric 2.8.1 needs on today's Python and torch, in entries' own code as in the reference models."""

import typing
import warnings
from typing import Any

from tagboard.on_import import on_import


def support_pyg() -> None:
    # It sets this off as it is imported, and users can do nothing about it.
    warnings.filterwarnings("ignore", "`torch.jit.script` is", FutureWarning)
    # Every layer reads its own type hints through a private function of `typing`, which Python 3.15 changed.
    on_import("torch_geometric.inspector", lambda module: setattr(module, "eval_type", _evaluate_hint))


def _evaluate_hint(hint: Any, names: dict[str, Any]) -> Any:
    holder = type("Holder", (), {"__annotations__": {"hint": hint}})
    return typing.get_type_hints(holder, names, {}, include_extras=True)["hint"]
