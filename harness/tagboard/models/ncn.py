"""Neural Common Neighbour, without and with completion (Wang, Yang and Zhang 2024)."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn

from tagboard.models.decoders import PairDecoder, pair_product
from tagboard.models.layers import MLP
from tagboard.models.link_loop import LinkNetwork, in_chunks
from tagboard.models.sparse import SparseMatrix, gather, keep_entries, row_of_entries, with_values
from tagboard.models.view import GraphView

NEGLIGIBLE = 1e-4


class CommonNeighbourSum(nn.Module):
    """MLP(c) for each pair, where c sums h_w + MLP(h_w) over its common neighbours w."""

    def __init__(self, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.of_node = MLP(width, width, width, dropout=dropout, norm=True, activate_last=True)
        self.of_sum = MLP(width, width, width, dropout=dropout, norm=True, activate_last=True)

    def forward(self, h: Tensor, members: csr_array) -> Tensor:
        """[P, width], for weights `members` [P, n] such as `view.common_neighbours(pairs)`.

        Most pairs have no member and most nodes are none, so both MLPs run only where there is one.
        """
        nodes, columns = np.unique(members.indices, return_inverse=True)
        filled = np.diff(members.indptr) > 0
        starts = np.concatenate([[0, 0], members.indptr[1:][filled]])  # row 0 stands for all empty rows
        compact = csr_array((members.data, columns, starts), (len(starts) - 1, len(nodes)))
        vectors = gather(h, nodes)
        sums = SparseMatrix(compact) @ (vectors + self.of_node(vectors))
        return gather(self.of_sum(sums), filled.cumsum() * filled)


class NCNDecoder(PairDecoder):
    """MLP(MLP(h_u ⊙ h_v) + β MLP(c)), with c as in `CommonNeighbourSum`."""

    def __init__(self, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.of_pair = MLP(width, width, dropout=dropout, norm=True, activate_last=True)
        self.of_common = CommonNeighbourSum(width, dropout)
        self.beta = nn.Parameter(torch.ones(()))
        self.head = MLP(width, width, 1, dropout=dropout, norm=True)

    def decode(self, view: GraphView, h: Tensor, pairs: NDArray) -> Tensor:
        return self.logits(h, pairs, view.common_neighbours(pairs))

    def logits(self, h: Tensor, pairs: NDArray, members: csr_array) -> Tensor:
        joined = self.of_pair(pair_product(h, pairs)).addcmul(self.of_common(h, members), self.beta)
        return self.head(joined).squeeze(1)


class NCNCDecoder(NCNDecoder):
    """NCN in which a neighbour of one end counts too, by the chance that its link to the other is missing."""

    chunk_size = 2**18  # the more pairs are completed together, the more missing links they share
    sample_in_training, sample_in_scoring = 4, 128
    """About how many such neighbours are looked at per end. Those drawn stand for the rest."""

    def __init__(self, width: int, dropout: float = 0.0, warm_up: int = 0) -> None:
        """The first `warm_up` training steps are NCN's: an untrained model completes nothing of use."""
        super().__init__(width, dropout)
        self.warm_up = warm_up

    def decode(self, view: GraphView, h: Tensor, pairs: NDArray) -> Tensor:
        if self.training and self.warm_up:
            self.warm_up -= 1
            return super().decode(view, h, pairs)
        members = self.completed_neighbours(view, h, pairs)
        size = len(pairs) if self.training else LinkNetwork.chunk_size
        return in_chunks(lambda rows: self.logits(h, pairs[rows], members[rows]), len(pairs), size)

    def completed_neighbours(self, view: GraphView, h: Tensor, pairs: NDArray) -> csr_array:
        """[P, n] weights: 1 for a common neighbour, and the missing link's chance for one of a single end."""
        common = view.common_neighbours(pairs)
        sides = [self._sample(view.adjacency[ends] - common) for ends in pairs.T]
        others = np.concatenate([ends[row_of_entries(side)] for ends, side in zip(pairs.T[::-1], sides, strict=True)])
        candidates = np.concatenate([side.indices for side in sides])
        keys = np.minimum(others, candidates).astype(np.int64) * len(h) + np.maximum(others, candidates)
        distinct, position = np.unique(keys, return_inverse=True)
        chances = self._chances(view, h, np.stack(np.divmod(distinct, len(h)), axis=1))[position]
        chances[chances < NEGLIGIBLE] = 0  # most are, which leaves most pairs without a member
        chances[others == candidates] = 0  # a pair that is an edge already has each end beside the other
        for side, own in zip(sides, np.split(chances, [sides[0].nnz]), strict=True):
            common = common + with_values(side, side.data * own)
        return common

    @torch.no_grad()
    def _chances(self, view: GraphView, h: Tensor, links: NDArray) -> NDArray:
        h, plain = h.detach(), super().decode
        logits = in_chunks(lambda rows: plain(view, h, links[rows]), len(links), LinkNetwork.chunk_size)
        q = torch.sigmoid(4.3 * (logits - 2.8))
        return (0.75 * q / (0.75 * q + 1 - q)).cpu().numpy()

    def _sample(self, side: csr_array) -> csr_array:
        sizes = np.diff(side.indptr)
        limit = self.sample_in_training if self.training else self.sample_in_scoring
        stands_for = np.maximum(sizes / limit, 1).repeat(sizes)
        # When scoring, the draw is a hash of the node, so that an answer never varies.
        draws = torch.rand(side.nnz).numpy() if self.training else np.modf(side.indices * 0.6180339887)[0]
        return keep_entries(with_values(side, stands_for), draws * stands_for < 1)
