"""Sources that pair a pickled PyG `Data` with a table of texts in node order."""

from pathlib import Path
from typing import Any

import numpy as np

from tagboard.data.assemble import joined_texts
from tagboard.data.readers.arxiv import SUBJECTS
from tagboard.data.readers.formats import Tables, numbered, read_columns


def arxiv_2023(graph: Path, papers: Path) -> Tables:
    data, subjects = _load(graph), list(SUBJECTS.values())
    labels = [subjects[int(label)] if label >= 0 else "" for label in data.y.ravel().tolist()]
    texts = joined_texts(read_columns(papers, ["title", "abstract"]))
    return numbered({"text": texts, "label": labels}, np.asarray(data.edge_index))


def papers_with_code(graph: Path, papers: Path) -> Tables:
    return numbered({"text": joined_texts(read_columns(papers, ["feat"]))}, np.asarray(_load(graph).edge_index))


def _load(path: Path) -> Any:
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
