"""Products of a fixed sparse matrix with a dense tensor, with gradients and no compiled extension."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional


class SparseMatrix:
    """A SciPy matrix [m, n] for which `matrix @ x` takes a float32 tensor [n, d] on any device."""

    def __init__(self, matrix: csr_array, symmetric: bool = False) -> None:
        self.matrix, self.symmetric = matrix, symmetric
        self._arrays = [
            torch.from_numpy(np.require(array, dtype, ["C", "W"]))
            for array, dtype in [
                (matrix.indices, matrix.indices.dtype),
                (matrix.indptr, matrix.indices.dtype),
                (matrix.data, np.float32),
            ]
        ]

    def __matmul__(self, x: Tensor) -> Tensor:
        return _Product.apply(x, self) if x.requires_grad else self.times(x)

    def times(self, x: Tensor) -> Tensor:
        """The product without a gradient. On a CPU `embedding_bag` is much faster than `torch.sparse.mm`."""
        columns, starts, values = self._arrays = [array.to(x.device) for array in self._arrays]
        return functional.embedding_bag(
            columns,
            x.detach().float().contiguous(),
            starts,
            mode="sum",
            per_sample_weights=values,
            include_last_offset=True,
        )

    def transposed(self) -> SparseMatrix:
        return self if self.symmetric else self._transpose

    @cached_property
    def _transpose(self) -> SparseMatrix:
        return SparseMatrix(self.matrix.T.tocsr())


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, matrix: SparseMatrix) -> Tensor:
        ctx.matrix = matrix
        return matrix.times(x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.matrix.transposed().times(gradient), None


def gather(x: Tensor, rows: NDArray) -> Tensor:
    """`x[rows]` for a matrix x, with a faster backward pass."""
    if not (x.requires_grad and torch.is_grad_enabled()):
        return x.index_select(0, torch.tensor(rows, device=x.device))
    ones, starts = np.ones(len(rows), np.float32), np.arange(len(rows) + 1)
    return SparseMatrix(csr_array((ones, rows, starts), shape=(len(rows), len(x)))) @ x


def row_of_entries(matrix: csr_array) -> NDArray:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def with_values(matrix: csr_array, values: NDArray) -> csr_array:
    return csr_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), matrix.shape)


def keep_entries(matrix: csr_array, keep: NDArray) -> csr_array:
    """The matrix with only the stored entries that the mask marks."""
    kept = np.flatnonzero(keep)
    starts = kept.searchsorted(matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data.take(kept), matrix.indices.take(kept), starts), matrix.shape)
