"""A pickled PyG `Data`."""

from pathlib import Path
from typing import Any

import numpy as np


def load_data(path: Path) -> Any:
    """Only the listed classes can be built, so the file runs no code."""
    import torch
    from numpy._core import multiarray
    from torch_geometric.data.data import Data, DataEdgeAttr, DataTensorAttr
    from torch_geometric.data.storage import GlobalStorage

    allowed: list[Any] = [Data, DataEdgeAttr, DataTensorAttr, GlobalStorage, np.ndarray, np.dtype]
    allowed += [type(np.dtype(code)) for code in "?ilfd"]
    allowed += [
        (getattr(multiarray, name), f"numpy.{core}.multiarray.{name}")
        for name in ("_reconstruct", "scalar")
        for core in ("core", "_core")  # NumPy 1 and 2
    ]
    with torch.serialization.safe_globals(allowed):
        return torch.load(path, map_location="cpu", weights_only=True)
