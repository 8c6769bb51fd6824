"""Imports an entry's class."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from tagboard.errors import EntryError, did_you_mean
from tagboard.runner.process.host import blaming_entry


def find_class(folder: Path, entry: str) -> Callable[..., Any]:
    source, _, name = entry.partition(":")
    with blaming_entry(f"Importing {source}"):
        if source.endswith(".py"):
            path = folder / source
            sys.path[:0] = dict.fromkeys([str(path.parent), str(folder)])
            spec: Any = spec_from_file_location(path.stem, path)
            module = module_from_spec(spec)
            sys.modules.setdefault(path.stem, module)
            spec.loader.exec_module(module)
        else:
            sys.path.append(str(folder))
            module = import_module(source)
        found = getattr(module, name, None)
    if found is None:
        names = getattr(module, "__all__", dir(module))
        raise EntryError(f"{source} defines no '{name}'.{did_you_mean(name, names)} Correct `entry` in the manifest.")
    return found


@dataclass
class OwnModules:
    """For a process that holds several entries, each of which may have a `model.py`, and modules of the user's own."""

    folder: Path
    paths: list[str]
    modules: dict[str, ModuleType] = field(default_factory=dict)

    @contextmanager
    def in_force(self) -> Iterator[None]:
        names = {*self.modules, *(file.stem for file in self.folder.glob("*.py"))} - sys.stdlib_module_names
        others, path = {name: sys.modules.pop(name) for name in names if name in sys.modules}, sys.path[:]
        sys.modules |= self.modules
        sys.path[:] = [str(self.folder), *path, *self.paths]
        try:
            yield
        finally:
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(self.folder)):
                    self.modules[name] = sys.modules.pop(name)
            sys.modules |= others
            sys.path[:] = path
