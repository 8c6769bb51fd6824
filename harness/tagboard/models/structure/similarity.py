"""Dot products of chosen rows, without the n × n matrix that holds them all."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.contract import Graph
from tagboard.models.structure.compiled import checked_pairs, compiled

type Vectors = NDArray | csr_array


def pair_similarities(graph: Graph, vectors: Vectors, pairs: NDArray) -> NDArray:
    """float32 [P]: x_u · x_v, for dense or sparse `vectors` [n, d]. Rows of length 1 give cosines."""
    first, second = checked_pairs(graph, pairs).T
    return _products(graph, vectors, first, np.arange(len(first) + 1), second)


def neighbour_similarities(graph: Graph, vectors: Vectors, pairs: NDArray) -> csr_array:
    """Sparse float32 [P, n]: x_u · x_w for each neighbour w of v."""
    first, second = checked_pairs(graph, pairs).T
    around = graph.adjacency[second]
    around.data = _products(graph, vectors, first, around.indptr, around.indices)
    return around


def _products(graph: Graph, vectors: Vectors, nodes: NDArray, bounds: NDArray, others: NDArray) -> NDArray:
    """Multiplies `nodes[i]` with each of `others[bounds[i] : bounds[i + 1]]`."""
    if vectors.ndim != 2 or vectors.shape[0] != graph.num_nodes:
        raise ValueError(f"`vectors` needs one row for each of the {graph.num_nodes:,} nodes.")
    wanted = nodes.astype(np.uint32), bounds.astype(np.uint64), others.astype(np.uint32)
    if isinstance(vectors, np.ndarray):
        return _dense_products(np.ascontiguousarray(vectors, np.float32), *wanted)
    rows = csr_array(vectors, dtype=np.float32)
    columns = rows.indices.astype(np.int32, copy=False).view(np.uint32)
    return _sparse_products(rows.indptr.astype(np.uint64), columns, rows.data, rows.shape[1], *wanted)


@compiled
def _dense_products(vectors: NDArray, nodes: NDArray, bounds: NDArray, others: NDArray) -> NDArray:
    products = np.empty(len(others), np.float32)
    for row, node in enumerate(nodes):
        for at in range(bounds[row], bounds[row + 1]):
            other, total = others[at], np.float32(0)
            for lane in range(vectors.shape[1]):
                total += vectors[node, lane] * vectors[other, lane]
            products[at] = total
    return products


@compiled
def _sparse_products(
    starts: NDArray, columns: NDArray, values: NDArray, width: int, nodes: NDArray, bounds: NDArray, others: NDArray
) -> NDArray:
    products = np.empty(len(others), np.float32)
    unpacked = np.zeros(width, np.float32)
    for row, node in enumerate(nodes):
        if row == 0 or nodes[row - 1] != node:
            for entry in range(starts[node], starts[node + 1]):
                unpacked[columns[entry]] += values[entry]
        for at in range(bounds[row], bounds[row + 1]):
            total = np.float32(0)
            for entry in range(starts[others[at]], starts[others[at] + 1]):
                total += values[entry] * unpacked[columns[entry]]
            products[at] = total
        if row + 1 < len(nodes) and nodes[row + 1] != node:
            for entry in range(starts[node], starts[node + 1]):
                unpacked[columns[entry]] = 0
    return products
