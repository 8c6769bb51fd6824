"""Seeds Python's, NumPy's and torch's generators without importing torch."""

import random
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import numpy as np


class _SeedOnImport:
    """An import hook that seeds torch as soon as it has been imported."""

    seed = 0

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "torch" else None
        if spec is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.manual_seed(self.seed)

            loader.exec_module = execute_and_seed
        return spec


_hook = _SeedOnImport()


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    _hook.seed = seed
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
    elif _hook not in sys.meta_path:
        sys.meta_path.insert(0, _hook)
