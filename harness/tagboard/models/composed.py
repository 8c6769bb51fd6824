"""Models that a manifest puts together: features × graph encoder × pair decoder or class head."""

from dataclasses import dataclass, fields
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tagboard.contract import Context, Graph
from tagboard.models.decoders import PairDecoder, ProductDecoder
from tagboard.models.features import make_features
from tagboard.models.graph_encoders import make_encoder
from tagboard.models.layers import Dropout, Linear
from tagboard.models.link_loop import LinkNetwork, NeuralLinkPredictor
from tagboard.models.ncn import NCNCDecoder, NCNDecoder
from tagboard.models.neognn import NeoDecoder
from tagboard.models.node_loop import NeuralNodeClassifier, NodeNetwork
from tagboard.models.view import GraphView

DECODERS = {"product": ProductDecoder, "ncn": NCNDecoder, "ncnc": NCNCDecoder, "neognn": NeoDecoder}


class NodeVectors(nn.Module):
    """The graph encoder's output on the features, joined with features that go `beside` it, if any."""

    def __init__(
        self, features: nn.Module, encoder: nn.Module, dropout: float = 0.0, beside: nn.Module | None = None
    ) -> None:
        super().__init__()
        self.features, self.dropout, self.encoder, self.beside = features, Dropout(dropout), encoder, beside

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        h = self.encoder(self.dropout(self.features(view, endpoints)), view)
        return h if self.beside is None else torch.cat([h, self.dropout(self.beside(view, endpoints))], 1)


class EncoderDecoder(LinkNetwork):
    def __init__(self, embed: nn.Module, decoder: PairDecoder) -> None:
        super().__init__()
        self.embed, self.decoder, self.chunk_size = embed, decoder, decoder.chunk_size

    def encode(self, view: GraphView, endpoints: NDArray | None = None) -> Any:
        return self.decoder.prepare(view, self.embed(view, endpoints))

    def decode(self, view: GraphView, state: Any, pairs: NDArray) -> Tensor:
        return self.decoder.decode(view, state, pairs)

    def loss(self, view: GraphView, state: Any, pairs: NDArray, labels: Tensor) -> Tensor:
        return self.decoder.loss(view, state, pairs, labels)


@dataclass(frozen=True)
class Parts:
    features: str = "words"
    """`words`, `tfidf`, `word2vec`, or a declared encoder."""
    encoder: str = "gcn"
    """`none`, `propagate`, `gcn`, `gat`, `sage`, `gin` or `hlgnn`."""
    beside: str = ""
    """Further features, which bypass the graph encoder."""
    hidden: int = 64
    layers: int = 2
    max_words: int = 4096
    input_dropout: float = 0.5
    feature_dropout: float = 0.0
    """After the features' linear map."""
    dropout: float = 0.5
    """Between layers, and in the decoder or head."""

    @property
    def width(self) -> int:
        return self.hidden * (2 if self.beside else 1)


class _Composed:
    parts: Parts

    def _take_parts(self, params: dict[str, Any]) -> dict[str, Any]:
        """Keeps the parameters that pick parts, and returns those for the loop."""
        names = {field.name for field in fields(Parts)}
        self.parts = Parts(**{name: value for name, value in params.items() if name in names})
        return {name: value for name, value in params.items() if name not in names}

    def build_features(self, graph: Graph, context: Context) -> nn.Module:
        """Override for other features: any module that maps `(view, endpoints)` to [n, hidden]."""
        return self._named_features(self.parts.features, graph)

    def build_vectors(self, graph: Graph, context: Context) -> NodeVectors:
        parts = self.parts
        return NodeVectors(
            self.build_features(graph, context),
            make_encoder(parts.encoder, parts.hidden, parts.layers, parts.dropout),
            parts.feature_dropout,
            self._named_features(parts.beside, graph) if parts.beside else None,
        )

    def _named_features(self, name: str, graph: Graph) -> nn.Module:
        return make_features(name, graph, self.parts.hidden, self.parts.input_dropout, self.parts.max_words)


class LinkModel(_Composed, NeuralLinkPredictor):
    """Its keywords are `decoder`, and those of `Parts` and `LinkTraining`."""

    def __init__(self, decoder: str = "product", **params: Any) -> None:
        if decoder not in DECODERS:
            raise ValueError(f"No decoder '{decoder}': use one of {', '.join(DECODERS)}.")
        self.decoder = decoder
        defaults = {"hidden": 128, "layers": 1, "input_dropout": 0.7, "feature_dropout": 0.3, "dropout": 0.05}
        super().__init__(**self._take_parts(defaults | params))

    def build_decoder(self) -> PairDecoder:
        return DECODERS[self.decoder](self.parts.width, self.parts.dropout)

    def build(self, graph: Graph, context: Context) -> LinkNetwork:
        return EncoderDecoder(self.build_vectors(graph, context), self.build_decoder())


class NCN(LinkModel):
    def __init__(self, **params: Any) -> None:
        defaults: dict[str, Any] = {"decoder": "ncn", "encoder": "propagate", "hidden": 256}
        super().__init__(**defaults | params)


class NCNC(NCN):
    def __init__(self, warm_up: int = 0, **params: Any) -> None:
        super().__init__(decoder="ncnc", **params)
        self.warm_up = warm_up

    def build_decoder(self) -> PairDecoder:
        return NCNCDecoder(self.parts.width, self.parts.dropout, self.warm_up)


class NodeModel(_Composed, NeuralNodeClassifier):
    """Its keywords are those of `Parts` and `NodeTraining`."""

    def __init__(self, **params: Any) -> None:
        super().__init__(**self._take_parts(params))

    def build(self, graph: Graph, num_classes: int, context: Context) -> NodeNetwork:
        head = nn.Sequential(nn.ReLU(), Dropout(self.parts.dropout), Linear(self.parts.width, num_classes))
        return NodeNetwork(self.build_vectors(graph, context), head)
