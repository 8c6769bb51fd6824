"""Which slow libraries an entry uses, read from its source. A wrong guess costs time, never a result."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tagboard import models
from tagboard.files import visible_files
from tagboard.paths import PACKAGE

# In the order of import: each library, and the names in an entry's source that mean it will be needed.
_LIBRARIES = {
    "torch": {"torch", "torch_geometric", "to_pyg", "transformers", "sentence_transformers"},
    "torch._dynamo": {"torch.optim", "torch_geometric", "to_pyg", "transformers", "sentence_transformers"},
    "torch_geometric": {"torch_geometric", "to_pyg"},
    "transformers.modeling_utils": {"transformers", "sentence_transformers"},
    "sentence_transformers": {"sentence_transformers"},
    "sklearn.linear_model": {"sklearn", "lightgbm"},
    "numba": {"numba"},
}
_MODELS = "tagboard.models"


def libraries_of(folder: Path, entry: str) -> tuple[str, ...]:
    own_files = [file for file in visible_files(folder) if file.suffix == ".py"]
    waiting = {entry.replace(":", ".")}.union(*(_names_in(file.read_bytes(), True) for file in own_files))
    names: set[str] = set()
    while waiting:
        name = waiting.pop()
        names.add(name)
        for file in _reference_files(name):
            waiting |= _names_in(file.read_bytes(), False) - names
    return tuple(library for library, signs in _LIBRARIES.items() if signs & names)


def _reference_files(name: str) -> list[Path]:
    if not name.startswith(f"{_MODELS}."):
        return []
    module = name.removeprefix(f"{_MODELS}.")
    path = PACKAGE.joinpath("models", *models._MODULES.get(module, module).split("."))
    return [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]


@lru_cache(maxsize=256)
def _names_in(source: bytes, inside_functions: bool) -> frozenset[str]:
    """Reference models import inside a function only what most of their entries do not need."""
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return frozenset()
    names = {name for node in (ast.walk(tree) if inside_functions else tree.body) for name in _imported(node)}
    names |= {name.partition(".")[0] for name in names}
    signs = ("to_pyg", "torch.optim")
    return frozenset(
        names | {sign for sign in signs if sign.encode() in source and (inside_functions or "torch" in names)}
    )


def _imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
