"""Tagboard's records as JSON and arrays: how they lie in the cache, and how they reach a worker. Nothing is pickled."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def flatten(value: Any, arrays: list[NDArray]) -> Any:
    """What JSON can hold of a value. Its arrays go to `arrays`, each once."""
    if isinstance(value, np.ndarray):
        if not any(value is each for each in arrays):
            arrays.append(value)
        return {"array": next(place for place, each in enumerate(arrays) if each is value)}
    if isinstance(value, Path):
        return {"path": str(value)}
    if isinstance(value, list):
        return [flatten(each, arrays) for each in value]
    if isinstance(value, tuple):
        return {"tuple": flatten(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": {key: flatten(each, arrays) for key, each in value.items()}}
    if is_dataclass(value) or hasattr(value, "model_fields_set"):
        content = {each.name: getattr(value, each.name) for each in fields(value)} if is_dataclass(value) else value
        return {"record": [type(value).__module__, type(value).__name__, flatten(dict(content), arrays)]}
    return value.item() if isinstance(value, np.generic) else value


def rebuild(tree: Any, arrays: list[NDArray]) -> Any:
    """Only for what the harness flattened: the tree names classes to call."""
    match tree:
        case list():
            return [rebuild(each, arrays) for each in tree]
        case {"array": place}:
            return arrays[place]
        case {"path": path}:
            return Path(path)
        case {"tuple": items}:
            return tuple(rebuild(items, arrays))
        case {"dict": items}:
            return {key: rebuild(each, arrays) for key, each in items.items()}
        case {"record": [module, name, content]} if module.startswith("tagboard."):
            return getattr(import_module(module), name)(**rebuild(content, arrays))
    return tree


@dataclass(frozen=True)
class Stored[T]:
    """A value in a folder. This handle is small enough to send to another machine."""

    folder: Path

    def save(self, value: T) -> None:
        arrays: list[NDArray] = []
        (self.folder / "record.json").write_text(json.dumps([flatten(value, arrays), len(arrays)]))
        for place, array in enumerate(arrays):
            np.save(self.folder / f"{place}.npy", array)

    def load(self) -> T:
        """Its arrays are read-only, and are read from disk when they are used."""
        tree, count = json.loads((self.folder / "record.json").read_bytes())
        return rebuild(tree, [np.asarray(np.load(self.folder / f"{each}.npy", mmap_mode="r")) for each in range(count)])


def found_in[T](value: Any, kind: type[T]) -> Iterator[T]:
    """Every instance of a class within a value, stored ones included."""
    if isinstance(value, kind):
        yield value
    elif isinstance(value, Stored):
        yield from found_in(value.load(), kind)
    elif isinstance(value, dict) or is_dataclass(value):
        yield from found_in(list((value if isinstance(value, dict) else vars(value)).values()), kind)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from found_in(part, kind)
