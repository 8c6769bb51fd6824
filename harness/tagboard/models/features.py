"""Features: modules that map `(view, endpoints)` to one trainable vector per node, [n, width].

`endpoints` holds the nodes that a training step asks about, and is None otherwise. Those here ignore it.
What they learn of the words or embeddings is fixed on the graph that they are built with.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn

from tagboard.contract import WORD_COLUMNS, Graph
from tagboard.models.layers import Dropout, Linear, for_training
from tagboard.models.sparse import SparseMatrix, keep_entries, row_of_entries, with_values
from tagboard.models.view import GraphView

WORD_FEATURES = ("words", "tfidf")
START_LENGTH = 4.0
"""Of a text's vector in `start_from_similarity`: long enough to outlast the first noisy steps."""


class WordFeatures(nn.Module):
    """A linear map of the log counts of the commonest words, times their IDF if `idf`, at unit length."""

    def __init__(
        self, graph: Graph, width: int, dropout: float = 0.0, *, max_words: int = 4096, idf: bool = False
    ) -> None:
        super().__init__()
        uses = np.bincount(graph.word_counts.indices, minlength=WORD_COLUMNS)
        used = np.flatnonzero(uses)
        # A word of one text links nothing and one of many tells little, but a small vocabulary needs them all.
        telling = (uses[used] > 1) & (uses[used] <= graph.num_nodes / 4)
        used = used[telling] if telling.sum() >= 100 else used
        columns = np.sort(used[np.argsort(-uses[used], kind="stable")[:max_words]])
        self.position = np.full(WORD_COLUMNS, -1, np.int32)
        self.position[columns] = np.arange(len(columns))
        self.word_weights = np.log((1 + graph.num_nodes) / (1 + uses[columns])) * idf + 1
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(max(len(columns), 1), width)))
        self.bias = nn.Parameter(torch.zeros(width))
        self.dropout = Dropout(dropout).p
        self.random = np.random.default_rng(int(torch.randint(2**62, ())))

    def inputs(self, graph: Graph) -> csr_array:
        """[n, chosen words], before the linear map."""
        counts = graph.word_counts
        positions = self.position.take(counts.indices)
        chosen = keep_entries(counts, positions >= 0)
        positions, rows = self.position.take(chosen.indices), row_of_entries(chosen)
        values = (1 + np.log(chosen.data)) * self.word_weights.take(positions)
        values /= np.sqrt(np.bincount(rows, values**2)).take(rows)
        shape = (graph.num_nodes, len(self.weight))
        return csr_array((values.astype(np.float32), positions, chosen.indptr), shape)

    def start_from_similarity(self, graph: Graph) -> None:
        """Sets the map to latent semantic analysis, so that cosines start near those of TF-IDF."""
        x = self.inputs(graph)
        idf = np.log((2 + x.shape[0]) / (1 + np.bincount(x.indices, minlength=x.shape[1]))).astype(np.float32)
        idf /= idf.mean()
        weights = (
            START_LENGTH * idf[:, None] * _main_directions(with_values(x, x.data * idf[x.indices]), len(self.bias))
        )
        self.weight.data[:, : weights.shape[1]] = torch.from_numpy(weights)
        self.bias.data[: weights.shape[1]] = torch.from_numpy(-x.mean(0, dtype=np.float32) @ weights)

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        x = view.cached(self, lambda: SparseMatrix(self.inputs(view.graph)))
        if self.training and self.dropout:
            draws = self.random.bit_generator.random_raw(x.matrix.nnz // 4 + 1).view(np.uint16)
            kept = keep_entries(x.matrix, draws[: x.matrix.nnz] >= int(self.dropout * 2**16))
            x = SparseMatrix(with_values(kept, kept.data / (1 - self.dropout)))
        return x @ self.weight + self.bias


class DenseFeatures(nn.Module):
    """A linear map of the fixed vectors `read(graph)`, centred and scaled to unit length on average."""

    def __init__(self, graph: Graph, width: int, dropout: float = 0.0, *, read: Callable[[Graph], NDArray]) -> None:
        super().__init__()
        vectors = read(graph)
        self.read, self.centre = read, vectors.mean(0)
        self.length = float(np.sqrt(vectors.var(0).sum())) or 1.0
        self.dropout, self.linear = Dropout(dropout), Linear(vectors.shape[1], width)

    def start_from_similarity(self, graph: Graph) -> None:
        project_on_main_directions(self.linear, self._inputs(GraphView(graph)).numpy())

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        x = view.cached(self, lambda: self._inputs(view))
        if self.training:
            x = self.dropout(view.cached((self, "training"), lambda: for_training(x)))
        return self.linear(x).float()

    def _inputs(self, view: GraphView) -> Tensor:
        centred = (self.read(view.graph) - self.centre).astype(np.float32, copy=False)
        return torch.from_numpy(centred).to(view.device).div_(self.length)


def start_from_similarity(module: nn.Module, graph: Graph) -> None:
    """Has the features inside a module start as the map that best keeps the texts' cosines, if they know how."""
    if start := getattr(module, "start_from_similarity", None):
        start(graph)
    else:
        for child in module.children():
            start_from_similarity(child, graph)


def project_on_main_directions(linear: nn.Linear, x: NDArray) -> None:
    """Sets the map to a principal component analysis of the centred rows x, which keeps their cosines best."""
    directions = _main_directions(x, linear.out_features)
    length = float(np.sqrt(x.var(0).sum())) or 1.0
    linear.weight.data[: directions.shape[1]] = torch.from_numpy(START_LENGTH / length * directions.T)
    nn.init.zeros_(linear.bias)


def _embeddings(name: str, graph: Graph) -> NDArray:
    return graph.embeddings[name]


def _main_directions(x: csr_array | NDArray, count: int) -> NDArray:
    """Up to `count` orthonormal columns that span most of the rows of x, by subspace iteration."""
    basis = torch.randn(x.shape[1], count)
    for _ in range(2):
        basis = torch.linalg.qr(torch.from_numpy(x.T @ (x @ basis.numpy()))).Q.contiguous()
    return basis.numpy()


def make_features(name: str, graph: Graph, width: int, dropout: float = 0.0, max_words: int = 4096) -> nn.Module:
    """The features called `words`, `tfidf` or `word2vec`, or those of the declared encoder with that name."""
    if name in graph.embeddings:
        return DenseFeatures(graph, width, dropout, read=partial(_embeddings, name))
    if name in WORD_FEATURES:
        return WordFeatures(graph, width, dropout, max_words=max_words, idf=name == "tfidf")
    if name == "word2vec":
        from tagboard.models.word2vec import MeanWordVectors

        return DenseFeatures(graph, width, dropout, read=MeanWordVectors(graph, int(torch.randint(2**31, ()))))
    raise ValueError(f"No features '{name}': use words, tfidf or word2vec, or declare [encoders.{name}].")
