"""Neo-GNN: learned overlap of neighbourhoods, mixed with a GNN's opinion (Yun et al. 2021)."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn
from torch.nn import functional

from tagboard.models.decoders import PairDecoder, ProductDecoder
from tagboard.models.layers import Linear
from tagboard.models.sparse import SparseMatrix
from tagboard.models.view import GraphView

ROWS_AT_ONCE = 4096


class NeoState(NamedTuple):
    h: Tensor
    squared_importance: Tensor
    """s_w², [n, 1]."""


def reach_in_tenths(adjacency: csr_array, nodes: NDArray | slice) -> csr_array:
    """These rows of 10 M, where M = A + 0.1 A². The entries are whole numbers."""
    rows = adjacency[nodes]
    return 10 * rows + rows @ adjacency


def _scalar_mlp(width: int = 32) -> nn.Module:
    return nn.Sequential(Linear(1, width), nn.ReLU(), Linear(width, 1))


class NeoDecoder(PairDecoder):
    """Overlap = Σ_w M_uw M_vw s_w², with s_w = f_node(Σ_j f_edge(M_jw))."""

    def __init__(self, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.of_edge, self.of_node, self.of_overlap = _scalar_mlp(), _scalar_mlp(), _scalar_mlp()
        self.of_vectors = ProductDecoder(width, dropout)
        self.mixture = nn.Parameter(torch.zeros(2, 1))

    def prepare(self, view: GraphView, h: Tensor) -> NeoState:
        # M has few distinct values, so f_edge runs once on each and nodes count how often they have it.
        values = 11 + int(view.degrees.max())
        tallies = []
        for start in range(0, len(h), ROWS_AT_ONCE):
            block = reach_in_tenths(view.adjacency, slice(start, start + ROWS_AT_ONCE))
            entries = (np.ones_like(block.data), block.data.astype(np.int32), block.indptr)
            tallies.append(csr_array(entries, (block.shape[0], values)))
            if len(h) > ROWS_AT_ONCE:
                tallies[-1].sum_duplicates()  # keeps the tallies far smaller than M
        sums = SparseMatrix(vstack(tallies)) @ self.of_edge(torch.arange(values, device=h.device)[:, None] / 10)
        return NeoState(h, self.of_node(sums.asinh()).square())

    def overlap(self, view: GraphView, state: NeoState, pairs: NDArray) -> Tensor:
        first, second = (reach_in_tenths(view.adjacency, ends) for ends in pairs.T)
        return SparseMatrix(first.multiply(second)) @ state.squared_importance / 100

    def decode(self, view: GraphView, state: NeoState, pairs: NDArray) -> Tensor:
        return self._logits(view, state, pairs)[2]

    def loss(self, view: GraphView, state: NeoState, pairs: NDArray, labels: Tensor) -> Tensor:
        logits = self._logits(view, state, pairs)
        return 3 * functional.binary_cross_entropy_with_logits(logits, labels.expand_as(logits))

    def _logits(self, view: GraphView, state: NeoState, pairs: NDArray) -> Tensor:
        """[3, P]: from the overlap, from the vectors, and of the mixture of those two probabilities."""
        # Overlaps span orders of magnitude, and a faint one must differ from none.
        structural = self.of_overlap((100 * self.overlap(view, state, pairs)).log1p()).squeeze(1)
        both = torch.stack([structural, self.of_vectors.decode(view, state.h, pairs)])
        weights = self.mixture.log_softmax(0)
        linked, unlinked = ((weights + functional.logsigmoid(sign * both)).logsumexp(0) for sign in (1, -1))
        return torch.cat([both, (linked - unlinked)[None]])
