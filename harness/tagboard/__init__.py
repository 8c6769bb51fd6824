"""The benchmark and leaderboard for text-attributed graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tagboard.pyg_support import support_pyg

if TYPE_CHECKING:
    from tagboard.board.queries import outcomes
    from tagboard.contract import (
        Context,
        Graph,
        LabelledNodes,
        LabelledPairs,
        LinkPredictor,
        NodeClassifier,
        TokenStates,
    )
    from tagboard.data.dataset import Dataset
    from tagboard.data.importing import from_files, from_frames, from_networkx, from_pyg
    from tagboard.data.store import load, save
    from tagboard.errors import TagboardError
    from tagboard.prediction.fitting import fit
    from tagboard.runner.notebook import evaluate

__version__ = "0.2.0"

support_pyg()
__all__ = [
    "Context",
    "Dataset",
    "Graph",
    "LabelledNodes",
    "LabelledPairs",
    "LinkPredictor",
    "NodeClassifier",
    "TagboardError",
    "TokenStates",
    "evaluate",
    "fit",
    "from_files",
    "from_frames",
    "from_networkx",
    "from_pyg",
    "load",
    "outcomes",
    "save",
]

# Imported on first use, so that the command starts at once. The rest is in `contract`.
_MODULES = {
    "Dataset": "data.dataset",
    "TagboardError": "errors",
    "evaluate": "runner.notebook",
    "fit": "prediction.fitting",
    **dict.fromkeys(("from_files", "from_frames", "from_networkx", "from_pyg"), "data.importing"),
    "load": "data.store",
    "outcomes": "board.queries",
    "save": "data.store",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'tagboard' has no attribute {name!r}")
    return getattr(import_module(f"tagboard.{_MODULES.get(name, 'contract')}"), name)
