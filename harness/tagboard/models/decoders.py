"""Pair decoders: from node vectors h, [n, width], to the logits of pairs."""

from typing import Any

from numpy.typing import NDArray
from torch import Tensor

from tagboard.models.layers import MLP
from tagboard.models.link_loop import LinkNetwork
from tagboard.models.sparse import gather
from tagboard.models.view import GraphView


def pair_product(h: Tensor, pairs: NDArray) -> Tensor:
    """h_u ⊙ h_v, [P, width]."""
    if not h.requires_grad:
        return gather(h, pairs[:, 0]).mul_(gather(h, pairs[:, 1]))
    first, second = gather(h, pairs.T.ravel()).view(2, len(pairs), h.shape[1])
    return first * second


class PairDecoder(LinkNetwork):
    """A link network that is given its node vectors. Its state is h, unless `prepare` makes another."""

    def prepare(self, view: GraphView, h: Tensor) -> Any:
        return h


class ProductDecoder(PairDecoder):
    """An MLP on h_u ⊙ h_v."""

    def __init__(self, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.mlp = MLP(width, width, 1, dropout=dropout, norm=True)

    def decode(self, view: GraphView, h: Tensor, pairs: NDArray) -> Tensor:
        return self.mlp(pair_product(h, pairs)).squeeze(1)
