"""Text vectors from an encoder that is being trained, kept in a table so that a step encodes few texts."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tagboard.contract import Graph
from tagboard.models.features import WordFeatures, project_on_main_directions
from tagboard.models.layers import Dropout, Linear, for_training
from tagboard.models.tuning.last_block import LastBlock
from tagboard.models.tuning.open_encoder import OpenEncoder
from tagboard.models.view import GraphView

_TEXTS_AT_ONCE = 1024


class TunedVectors(nn.Module):
    """Maps `(view, endpoints)` to a vector per node, [n, width], centred and of unit variance at the start.

    This is LMGJOINT's D3. Once `open`, a training step encodes its endpoints with gradients and writes them
    back; all other nodes keep their last vectors. Before scoring, `refresh` the nodes that will be read.
    """

    centre: Tensor

    def __init__(self, encoder: LastBlock | OpenEncoder, view: GraphView, learning_rate: float) -> None:
        super().__init__()
        self.encoder, self.width, self.learning_rate = encoder.to(view.device).eval(), encoder.width, learning_rate
        self.open = False
        self.training_graph: Graph | None = view.graph
        outputs = self._encode_all(view, np.arange(view.graph.num_nodes))
        self.register_buffer("centre", outputs.mean(0))
        self.scale = outputs.var(0, correction=0).mean().sqrt().item() or 1.0
        self.table = outputs.sub_(self.centre).div_(self.scale)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """The encoder trains within. Then it forgets the training graph, and encodes the texts that it is given."""
        self.open = True
        yield
        self.training_graph, self.table = None, torch.empty(0)

    def refresh(self, view: GraphView, nodes: NDArray) -> None:
        if self.open and len(nodes):
            self._write_back(view, nodes, self._encode_all(view, nodes))

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        table = self._table_of(view)
        if not self.training:
            return table
        if not self.open or endpoints is None:
            return view.cached((self, "training"), lambda: for_training(table))
        fresh = self._write_back(view, endpoints, self.encoder(view.graph, endpoints))
        return for_training(table).index_copy(0, view.tensor(endpoints), for_training(fresh))

    def _write_back(self, view: GraphView, nodes: NDArray, outputs: Tensor) -> Tensor:
        table, rows, centre = self._table_of(view), view.tensor(nodes), self.centre
        if view.graph is self.training_graph:
            # A step moves all outputs by much the same vector, which would drown their differences and set fresh
            # rows apart from stale ones. So the centre follows, as in batch norm, until training ends.
            centre = outputs.mean(0) - self.scale * table[rows].mean(0)
            self.centre = centre.detach()
        vectors = (outputs - centre) / self.scale
        table[rows] = vectors.detach()
        return vectors

    def _table_of(self, view: GraphView) -> Tensor:
        if view.graph is self.training_graph:
            return self.table
        return view.cached(self, lambda: torch.zeros(view.graph.num_nodes, self.width, device=view.device))

    @torch.no_grad()
    def _encode_all(self, view: GraphView, nodes: NDArray) -> Tensor:
        starts = range(0, len(nodes), _TEXTS_AT_ONCE)
        return torch.cat([self.encoder(view.graph, nodes[start : start + _TEXTS_AT_ONCE]) for start in starts])


class WordVectors(nn.Module):
    """Stands in for `TunedVectors` in an entry's graph half: a learned map of word counts, at unit variance."""

    def __init__(self, graph: Graph, words: WordFeatures) -> None:
        super().__init__()
        self.words, self.width = words, len(words.bias)
        words.start_from_similarity(graph)

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        return functional.rms_norm(self.words(view, endpoints), [self.width], eps=1e-8)


class Projected(nn.Module):
    """A linear map of the text vectors."""

    def __init__(self, vectors: TunedVectors | WordVectors, width: int, dropout: float) -> None:
        super().__init__()
        self.vectors, self.dropout, self.linear = vectors, Dropout(dropout), Linear(vectors.width, width)
        self.scale = 1.0

    @torch.no_grad()
    def start_from_similarity(self, graph: Graph) -> None:
        self.scale = self.vectors.width**-0.5
        project_on_main_directions(self.linear, self.scale * self.vectors.eval()(GraphView(graph)).cpu().numpy())

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        return self.project(self.vectors(view, endpoints))

    def project(self, x: Tensor) -> Tensor:
        return self.scale * self.linear(self.dropout(x)).float()
