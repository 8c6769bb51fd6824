"""A graph as a network sees it during one training step or one call."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, eye_array
from torch import Tensor

from tagboard.contract.graph import Graph, adjacency_matrix
from tagboard.models.sparse import SparseMatrix, row_of_entries, with_values


class GraphView:
    """Read edges from `adjacency` and the operators below: `graph` still holds a batch's hidden edges."""

    def __init__(self, graph: Graph, device: str = "cpu") -> None:
        self.graph, self.device = graph, device
        self._cache: dict[Hashable, Any] = {}

    def without(self, edges: NDArray) -> GraphView:
        """The view less these distinct edges [E, 2] of it, in both directions. It shares `cached` values."""
        view = GraphView(self.graph, self.device)
        view.adjacency = self.adjacency - adjacency_matrix(edges, self.graph.num_nodes)
        view._cache = self._cache
        return view

    def cached[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, once per graph. For what depends neither on trained weights nor on hidden edges."""
        if key not in self._cache:
            self._cache[key] = make()
        return self._cache[key]

    def tensor(self, array: ArrayLike) -> Tensor:
        """On the device, and never float64, which Apple's GPUs lack."""
        values = np.asarray(array)
        return torch.tensor(values.astype(np.float32) if values.dtype == np.float64 else values, device=self.device)

    @cached_property
    def adjacency(self) -> csr_array:
        return self.graph.adjacency

    @cached_property
    def visible(self) -> Graph:
        """The graph without the hidden edges, for code that takes a `Graph`."""
        if self.adjacency is self.graph.adjacency:
            return self.graph
        return self.graph.with_edges(np.stack(self.adjacency.nonzero(), 1))

    @cached_property
    def degrees(self) -> NDArray:
        return np.diff(self.adjacency.indptr)

    @cached_property
    def edge_index(self) -> Tensor:
        return self.tensor(np.stack([row_of_entries(self.adjacency), self.adjacency.indices]))

    @cached_property
    def neighbour_sum(self) -> SparseMatrix:
        return SparseMatrix(self.adjacency, symmetric=True)

    @cached_property
    def neighbour_mean(self) -> SparseMatrix:
        shares = 1 / np.maximum(self.degrees, 1)
        return SparseMatrix(with_values(self.adjacency, shares.repeat(self.degrees)))

    @cached_property
    def normalized(self) -> SparseMatrix:
        """Â = D^-1/2 (A + I) D^-1/2."""
        loops = self.cached("loops", lambda: eye_array(self.graph.num_nodes, dtype=np.float32, format="csr"))
        looped, sizes = self.adjacency + loops, self.degrees + 1
        scale = sizes.astype(np.float32) ** -0.5
        return SparseMatrix(with_values(looped, scale.repeat(sizes) * scale[looped.indices]), symmetric=True)

    def common_neighbours(self, pairs: NDArray) -> csr_array:
        """[P, n], with 1 at each pair's common neighbours."""
        return self.adjacency[pairs[:, 0]].multiply(self.adjacency[pairs[:, 1]])
