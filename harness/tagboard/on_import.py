"""Work on a library that waits until something imports it, since importing it takes seconds."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class _Hook:
    def __init__(self) -> None:
        self.waiting: dict[str, Callable[[ModuleType], object]] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.waiting else None
        if spec is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                self.waiting[name](module)

            loader.exec_module = execute_and_act
        return spec


_hook = _Hook()


def on_import(name: str, act: Callable[[ModuleType], object]) -> None:
    """At once if the module is imported already. A later `act` for the same module replaces one that still waits."""
    if name in sys.modules:
        act(sys.modules[name])
        return
    _hook.waiting[name] = act
    if _hook not in sys.meta_path:
        sys.meta_path.insert(0, _hook)
