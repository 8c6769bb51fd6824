"""LMGJOINT, from section 4 of the TAG4LP paper: a language model and a GNN trained as one network."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tagboard.contract import Context, Graph
from tagboard.models.composed import Parts
from tagboard.models.decoders import pair_product
from tagboard.models.graph_encoders import make_encoder
from tagboard.models.layers import MLP, Dropout, Linear, for_training
from tagboard.models.link_loop import LinkNetwork
from tagboard.models.ncn import CommonNeighbourSum
from tagboard.models.tuning.features import TunedVectors
from tagboard.models.tuning.fine_tuned import FineTuned
from tagboard.models.view import GraphView


class LMGJoint(FineTuned):
    """Y = MLP([H_u ⊙ H_v ; β H_C + S]), with H = Â^K X W, S = W' (x_u ⊙ x_v), and X the tuned text vectors.

    H_C is NCN's sum over common neighbours if `common` is `soft`. If `hard`, it is a learned vector for
    pairs with more than `threshold` of them (Eq. 1). `joined` sets β H_C beside S (Eq. 5) instead of adding
    them (D2). Other keywords are those of `FineTuned`.
    """

    def __init__(self, common: str = "soft", threshold: int = 0, joined: bool = False, **params: Any) -> None:
        if common not in ("soft", "hard"):
            raise ValueError(f"`common` must be soft or hard, not {common!r}.")
        if unused := params.keys() & {"decoder", "beside"}:
            raise ValueError(f"LMGJOINT has its own decoder and inputs: remove `{min(unused)}`.")
        self.threshold, self.joined = threshold if common == "hard" else None, joined
        super().__init__(**{"encoder": "propagate"} | params)

    def build_network(self, graph: Graph, context: Context) -> LinkNetwork:
        return JointNetwork(self.vectors, self.parts, self.threshold, self.joined)

    @property
    def reach(self) -> int:
        return super().reach + (self.threshold is None)


class JointNetwork(LinkNetwork):
    def __init__(self, vectors: TunedVectors, parts: Parts, threshold: int | None, joined: bool) -> None:
        super().__init__()
        width, self.vectors, self.threshold, self.joined = parts.hidden, vectors, threshold, joined
        self.input_dropout, self.feature_dropout = Dropout(parts.input_dropout), Dropout(parts.feature_dropout)
        self.project = Linear(vectors.width, width)
        self.graph_encoder = make_encoder(parts.encoder, width, parts.layers, parts.dropout)
        self.proximity = Linear(vectors.width, width, bias=False)
        self.common = CommonNeighbourSum(width, parts.dropout) if threshold is None else Linear(1, width, bias=False)
        self.beta = nn.Parameter(torch.ones(()))
        self.head = MLP((2 + joined) * width, width, 1, dropout=parts.dropout, norm=True)

    def encode(self, view: GraphView, endpoints: NDArray | None = None) -> tuple[Tensor, Tensor]:
        x = self.vectors(view, endpoints)
        return x, self.graph_encoder(self.feature_dropout(self.project(self.input_dropout(x)).float()), view)

    def decode(self, view: GraphView, state: tuple[Tensor, Tensor], pairs: NDArray) -> Tensor:
        x, h = state
        products = pair_product(x, pairs)  # D1: the text vectors jump past the graph encoder
        proximity = self.proximity(self.input_dropout(for_training(products) if self.training else products)).float()
        common = self.beta * self._common(view, h, pairs)
        rest = [common, proximity] if self.joined else [common + proximity]
        return self.head(torch.cat([pair_product(h, pairs), *rest], 1)).squeeze(1)

    def _common(self, view: GraphView, h: Tensor, pairs: NDArray) -> Tensor:
        members = view.common_neighbours(pairs)
        if self.threshold is None:
            return self.common(h, members)
        return self.common(view.tensor(members.sum(1) > self.threshold).float()[:, None])
