"""Text vectors from an encoder that is being trained, kept in a table so that a step encodes few texts."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tagboard.models.layers import for_training
from tagboard.models.tuning.last_block import LastBlock
from tagboard.models.tuning.open_encoder import OpenEncoder
from tagboard.models.view import GraphView

_TEXTS_AT_ONCE = 1024


class TunedVectors(nn.Module):
    """Maps `(view, endpoints)` to a vector per node, [n, width], centred and of unit variance at the start.

    This is LMGJOINT's D3. Once `open`, a training step encodes its endpoints with gradients and writes them
    back; all other nodes keep their last vectors. Before scoring, `refresh` the nodes that will be read.
    """

    def __init__(self, encoder: LastBlock | OpenEncoder, view: GraphView, learning_rate: float) -> None:
        super().__init__()
        self.encoder, self.width, self.learning_rate = encoder.to(view.device).eval(), encoder.width, learning_rate
        self.open, self.training_graph = False, view.graph
        self.centre, self.scale = torch.zeros(self.width, device=view.device), 1.0
        self.table = torch.empty(view.graph.num_nodes, self.width, device=view.device)
        self._encode_into(self.table, view, np.arange(len(self.table)))
        self.centre = self.table.mean(0)
        self.scale = self.table.var(0, correction=0).mean().sqrt().item() or 1.0
        self.table.sub_(self.centre).div_(self.scale)

    def finish(self) -> None:
        """Forgets the training graph: every later answer encodes the texts that it is given."""
        self.training_graph, self.table = None, torch.empty(0)

    def refresh(self, view: GraphView, nodes: NDArray) -> None:
        if self.open:
            self._encode_into(self._table_of(view), view, nodes)

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        table = self._table_of(view)
        if not self.training:
            return table
        if not self.open or endpoints is None:
            return view.cached((self, "training"), lambda: for_training(table))
        fresh, rows = self._encode(view, endpoints), view.tensor(endpoints)
        table[rows] = fresh.detach()
        return for_training(table).index_copy(0, rows, for_training(fresh))

    def _table_of(self, view: GraphView) -> Tensor:
        if view.graph is self.training_graph:
            return self.table
        return view.cached(self, lambda: torch.zeros(view.graph.num_nodes, self.width, device=view.device))

    def _encode(self, view: GraphView, nodes: NDArray) -> Tensor:
        return (self.encoder(view.graph, nodes) - self.centre) / self.scale

    @torch.no_grad()
    def _encode_into(self, table: Tensor, view: GraphView, nodes: NDArray) -> None:
        for start in range(0, len(nodes), _TEXTS_AT_ONCE):
            some = nodes[start : start + _TEXTS_AT_ONCE]
            table[view.tensor(some)] = self._encode(view, some)
