"""ELPH and BUDDY (Chamberlain et al., 2023): node vectors beside sketched counts of the nodes near a pair."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from tagboard.models.composed import LinkModel
from tagboard.models.decoders import PairDecoder, pair_product
from tagboard.models.layers import Dropout, Linear, for_training
from tagboard.models.structure.sketches import Sketches
from tagboard.models.view import GraphView


class _Prepared(NamedTuple):
    vectors: Tensor
    sketches: Sketches


class SketchDecoder(PairDecoder):
    """One branch for the distance counts, one for y_u ⊙ y_v, and a linear layer that joins them.

    As published, the sketches are made once per graph and hold the training edges, unless a step hides some.
    """

    def __init__(self, width: int, dropout: float = 0.0, hops: int = 2) -> None:
        super().__init__()
        self.hops = hops
        # Next to an edge, no node is under k hops from one end and over k from the other. In training those
        # counts would give every edge away, so they are left out.
        self.columns = [*range(hops * hops), hops * (hops + 1) - 1, hops * (hops + 2) - 1]
        self.structure, self.features = _branch(len(self.columns), dropout), _branch(width, dropout)
        self.from_structure, self.from_features = Linear(len(self.columns), 1), Linear(width, 1, bias=False)

    def prepare(self, view: GraphView, h: Tensor) -> _Prepared:
        if view.visible is not view.graph:
            return _Prepared(h, Sketches(view.visible, self.hops))
        return _Prepared(h, view.cached(self, lambda: Sketches(view.graph, self.hops)))

    def decode(self, view: GraphView, state: _Prepared, pairs: NDArray) -> Tensor:
        counts = view.tensor(state.sketches.distance_counts(np.sort(pairs, axis=1))[:, self.columns])
        product = pair_product(state.vectors, pairs)
        features = self.features(for_training(product) if self.training else product)
        return (self.from_structure(self.structure(counts)) + self.from_features(features)).squeeze(1)


def _branch(width: int, dropout: float) -> nn.Module:
    return nn.Sequential(Linear(width, width), nn.BatchNorm1d(width), nn.ReLU(inplace=True), Dropout(dropout))


class BUDDY(LinkModel):
    """y = Linear(ÂX). Its keywords are `hops`, and those of `LinkModel`."""

    def __init__(self, hops: int = 2, **params: Any) -> None:
        defaults: dict[str, Any] = {"encoder": "propagate", "layers": 1, "dropout": 0.5, "hide_edges": False}
        defaults["negatives"] = 1
        super().__init__(**defaults | params)
        self.hops = hops

    def build_decoder(self) -> PairDecoder:
        return SketchDecoder(self.parts.width, self.parts.dropout, self.hops)


class ELPH(BUDDY):
    """y comes from one GCN layer for each hop."""

    def __init__(self, hops: int = 2, **params: Any) -> None:
        super().__init__(hops, **{"encoder": "gcn", "layers": hops} | params)
