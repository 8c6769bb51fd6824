"""The edges in a file of `dgl.save_graphs`, without DGL, which has no wheels for current PyTorch."""

import mmap
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_COO, _CSR, _ARRAY = 0xDD61FFD305DFF127, 0xDD6CD31205DFF127, 0xDD5E40F096B4A13F
_MATRIX_HEADER = struct.Struct("<Qqq")  # mark, rows, columns
_ARRAY_HEADER = struct.Struct("<Q16xiBB2xqq")  # mark, dimensions, kind, bits, length, bytes


def edge_index(path: Path, num_nodes: int) -> NDArray:
    """[2, E], in either direction, from the first adjacency matrix of that size."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for mark in (_COO, _CSR):
            if (start := data.find(_MATRIX_HEADER.pack(mark, num_nodes, num_nodes))) >= 0:
                data.seek(start + _MATRIX_HEADER.size)
                rows, columns = _array(data), _array(data)
                return np.stack([rows if mark == _COO else np.repeat(np.arange(num_nodes), np.diff(rows)), columns])
    raise ValueError(f"{path.name} holds no DGL graph of {num_nodes:,} nodes")


def _array(data: mmap.mmap) -> NDArray:
    mark, dimensions, kind, bits, _, size = _ARRAY_HEADER.unpack(data.read(_ARRAY_HEADER.size))
    if (mark, dimensions, kind) != (_ARRAY, 1, 0):
        raise ValueError("a DGL matrix is not followed by its vectors of integers")
    return np.frombuffer(data.read(size), f"<i{bits // 8}")
