"""LMGJOINT, from section 4 of the TAG4LP paper: a language model and a GNN trained as one network."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tagboard.contract import Context, Graph
from tagboard.models.composed import Parts
from tagboard.models.decoders import PairDecoder, pair_product
from tagboard.models.graph_encoders import make_encoder
from tagboard.models.layers import MLP, Dropout, Linear, for_training
from tagboard.models.ncn import CommonNeighbourSum
from tagboard.models.tuning.features import Projected
from tagboard.models.tuning.fine_tuned import FineTuned
from tagboard.models.view import GraphView


class LMGJoint(FineTuned):
    """Y = MLP([H_u ⊙ H_v ; β H_C + S]), with H = Â^K X W, S = W' (x_u ⊙ x_v), and X the tuned text vectors.

    H_C is NCN's sum over common neighbours if `common` is `soft`. If `hard`, it is a learned vector for
    pairs with more than `threshold` of them (Eq. 1). If `none`, it is zero. `joined` sets β H_C beside S (Eq. 5)
    instead of adding them (D2). Other keywords are those of `FineTuned`.
    """

    def __init__(self, common: str = "soft", threshold: int = 0, joined: bool = False, **params: Any) -> None:
        if common not in ("soft", "hard", "none"):
            raise ValueError(f"`common` must be soft, hard or none, not {common!r}.")
        if unused := params.keys() & {"decoder", "beside"}:
            raise ValueError(f"LMGJOINT has its own decoder and inputs: remove `{min(unused)}`.")
        self.common, self.threshold, self.joined = common, threshold, joined
        super().__init__(**{"encoder": "propagate"} | params)

    def build_vectors(self, graph: Graph, context: Context) -> nn.Module:
        self.projected = self.build_features(graph, context)
        return JointVectors(self.projected, self.parts)

    def build_decoder(self) -> PairDecoder:
        return JointDecoder(self.projected, self.parts, self.common, self.threshold, self.joined)

    @property
    def reach(self) -> int:
        return super().reach + (self.common == "soft")


class JointVectors(nn.Module):
    """H, and X."""

    def __init__(self, projected: Projected, parts: Parts) -> None:
        super().__init__()
        self.projected, self.dropout, self.jumps = projected, Dropout(parts.feature_dropout), parts.jumps
        self.encoder = make_encoder(parts.encoder, parts.hidden, parts.layers, parts.dropout)

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> tuple[Tensor, Tensor]:
        x = self.projected.vectors(view, endpoints)
        own = self.dropout(self.projected.project(x))
        h = self.encoder(own, view)
        return torch.cat([h, own], 1) if self.jumps else h, x


class JointDecoder(PairDecoder):
    def __init__(self, projected: Projected, parts: Parts, common: str, threshold: int, joined: bool) -> None:
        super().__init__()
        width, self.kind, self.threshold, self.joined = parts.hidden, common, threshold, joined
        self.dropout, self.proximity = projected.dropout, Linear(projected.vectors.width, width, bias=False)
        self.common = CommonNeighbourSum(width, parts.dropout) if common == "soft" else Linear(1, width, bias=False)
        self.beta = nn.Parameter(torch.ones(()))
        self.head = MLP((2 + joined) * width, width, 1, dropout=parts.dropout, norm=True)

    def prepare(self, view: GraphView, *vectors: Tensor) -> tuple[Tensor, ...]:
        return vectors

    def decode(self, view: GraphView, state: tuple[Tensor, Tensor], pairs: NDArray) -> Tensor:
        h, x = state
        products = pair_product(x, pairs)  # D1: the text vectors jump past the graph encoder
        proximity = self.proximity(self.dropout(for_training(products) if self.training else products)).float()
        common = self.beta * self._common(view, h, pairs)
        rest = [common, proximity] if self.joined else [common + proximity]
        return self.head(torch.cat([pair_product(h, pairs), *rest], 1)).squeeze(1)

    def _common(self, view: GraphView, h: Tensor, pairs: NDArray) -> Tensor:
        if self.kind == "none":
            return h.new_zeros(len(pairs), h.shape[1])
        members = view.common_neighbours(pairs)
        if self.kind == "soft":
            return self.common(h, members)
        return self.common(view.tensor(members.sum(1) > self.threshold).float()[:, None])
