"""Models that a manifest puts together: features × graph encoder × pair decoder or class head."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tagboard.contract import Context, Graph, LabelledNodes, LabelledPairs
from tagboard.models import defaults
from tagboard.models.cosine import CosineDecoder
from tagboard.models.decoders import PairDecoder, ProductDecoder
from tagboard.models.features import WORD_FEATURES, make_features, start_from_similarity
from tagboard.models.graph_encoders import make_encoder
from tagboard.models.layers import Dropout, Linear
from tagboard.models.link_loop import LinkNetwork, NeuralLinkPredictor
from tagboard.models.link_steps import LinkTraining, Step
from tagboard.models.ncn import NCNCDecoder, NCNDecoder
from tagboard.models.neognn import NeoDecoder
from tagboard.models.node_loop import NeuralNodeClassifier, NodeNetwork, NodeTraining
from tagboard.models.view import GraphView

DECODERS = {"product": ProductDecoder, "ncn": NCNDecoder, "ncnc": NCNCDecoder, "neognn": NeoDecoder}


class NodeVectors(nn.Module):
    """The graph encoder's output on the features; then any features that go `beside` it; then its input, if `jump`."""

    def __init__(
        self,
        features: nn.Module,
        encoder: nn.Module,
        dropout: float = 0.0,
        beside: nn.Module | None = None,
        jump: bool = False,
    ) -> None:
        super().__init__()
        self.features, self.dropout, self.encoder, self.beside = features, Dropout(dropout), encoder, beside
        self.jump = jump

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        x = self.dropout(self.features(view, endpoints))
        blocks = [self.encoder(x, view)]
        if self.beside is not None:
            blocks.append(self.dropout(self.beside(view, endpoints)))
        blocks += [x] * self.jump
        return torch.cat(blocks, 1) if len(blocks) > 1 else blocks[0]


class EncoderDecoder(LinkNetwork):
    """`embed` gives the node vectors h, or a tuple of h and whatever else the decoder's `prepare` takes."""

    def __init__(self, embed: nn.Module, decoder: PairDecoder) -> None:
        super().__init__()
        self.embed, self.decoder, self.chunk_size = embed, decoder, decoder.chunk_size

    def encode(self, view: GraphView, endpoints: NDArray | None = None) -> Any:
        vectors = self.embed(view, endpoints)
        return self.decoder.prepare(view, *(vectors if isinstance(vectors, tuple) else [vectors]))

    def decode(self, view: GraphView, state: Any, pairs: NDArray) -> Tensor:
        return self.decoder.decode(view, state, pairs)

    def loss(self, view: GraphView, state: Any, pairs: NDArray, labels: Tensor) -> Tensor:
        return self.decoder.loss(view, state, pairs, labels)

    def ranking_loss(self, state: Any, step: Step, rivals: NDArray) -> Tensor:
        return self.decoder.ranking_loss(state, step, rivals)


@dataclass(frozen=True)
class Parts:
    features: str = "words"
    """`words`, `tfidf`, `word2vec`, or a declared encoder."""
    encoder: str = "gcn"
    """`none`, `propagate`, `gcn`, `gat`, `sage`, `gin` or `hlgnn`."""
    beside: str = ""
    """Further features, which bypass the graph encoder."""
    jump: bool = False
    """Join the graph encoder's input to its output, so that a node's own text is not lost among its neighbours'."""
    hidden: int = 64
    layers: int = 2
    max_words: int = 4096
    input_dropout: float = 0.5
    feature_dropout: float = 0.0
    """After the features' linear map."""
    dropout: float = 0.5
    """Between layers, and in the decoder or head."""

    @property
    def jumps(self) -> bool:
        return self.jump and self.encoder != "none"

    @property
    def width(self) -> int:
        """Of the node vectors, less what jumps: only the cosine decoder and the class head read that."""
        return self.hidden * (2 if self.beside else 1)

    @property
    def whole_width(self) -> int:
        return self.width + self.hidden * self.jumps

    @property
    def reads_words(self) -> bool:
        return self.features in WORD_FEATURES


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

    def build_vectors(self, graph: Graph, context: Context) -> nn.Module:
        parts = self.parts
        return NodeVectors(
            self.build_features(graph, context),
            make_encoder(parts.encoder, parts.hidden, parts.layers, parts.dropout),
            parts.feature_dropout,
            self._named_features(parts.beside, graph) if parts.beside else None,
            parts.jumps,
        )

    def _named_features(self, name: str, graph: Graph) -> nn.Module:
        return make_features(name, graph, self.parts.hidden, self.parts.input_dropout, self.parts.max_words)


class LinkModel(_Composed, NeuralLinkPredictor):
    """Its keywords are `decoder`, and those of `Parts` and `LinkTraining`."""

    per_edge_defaults: ClassVar[dict[str, Any]] = {
        "decoder": "product",
        "hidden": 128,
        "layers": 1,
        "input_dropout": 0.7,
        "feature_dropout": 0.3,
        "dropout": 0.05,
    }

    def __init__(self, decoder: str | None = None, **params: Any) -> None:
        self._given = params | ({"decoder": decoder} if decoder else {})
        self._configure(self.per_edge_defaults)

    def _configure(self, left_out: dict[str, Any]) -> None:
        params = left_out | self._given
        self.decoder = params.pop("decoder")
        if self.decoder not in ("cosine", *DECODERS):
            raise ValueError(f"No decoder '{self.decoder}': use one of cosine, {', '.join(DECODERS)}.")
        self.settings = LinkTraining(**self._take_parts(params))

    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        shares = self._shares_negatives(graph, context)
        self._configure(
            defaults.for_shared_negatives(graph, self.parts.reads_words) if shares else self.per_edge_defaults
        )
        super().fit(graph, valid, context)

    def _shares_negatives(self, graph: Graph, context: Context) -> bool:
        if "negatives" in self._given:
            return self._given["negatives"] == "shared"
        # NCNC reads its own logits as chances, and a network that a subclass builds has no node vectors to rank.
        able = self.decoder != "ncnc" and type(self).build is LinkModel.build
        return able and not defaults.is_small_and_standard(graph, context)

    def build_decoder(self) -> PairDecoder:
        if self.decoder == "cosine":
            return self._cosine()
        return DECODERS[self.decoder](self.parts.width, self.parts.dropout)

    def build(self, graph: Graph, context: Context) -> LinkNetwork:
        vectors, decoder = self.build_vectors(graph, context), self.build_decoder()
        if self.settings.negatives == "shared":
            start_from_similarity(vectors, graph)
            decoder = decoder if isinstance(decoder, CosineDecoder) else self._cosine(decoder)
        elif self.parts.jumps and not isinstance(decoder, CosineDecoder):
            raise ValueError('`jump` needs `decoder = "cosine"` or `negatives = "shared"`.')
        return EncoderDecoder(vectors, decoder)

    def _cosine(self, correction: PairDecoder | None = None) -> CosineDecoder:
        parts = self.parts
        blocks = parts.whole_width // parts.hidden
        return CosineDecoder(parts.whole_width, blocks, parts.encoder != "none", correction, parts.width)


class NCN(LinkModel):
    per_edge_defaults = LinkModel.per_edge_defaults | {"hidden": 256}

    def __init__(self, **params: Any) -> None:
        super().__init__(**{"decoder": "ncn", "encoder": "propagate"} | params)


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
        self._given = params

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        left_out = defaults.for_nodes(graph, train, context, self.parts.reads_words, self.parts.encoder != "none")
        self.settings = NodeTraining(**self._take_parts(left_out | self._given))
        super().fit(graph, train, valid, context)

    def build(self, graph: Graph, num_classes: int, context: Context) -> NodeNetwork:
        head = nn.Sequential(nn.ReLU(), Dropout(self.parts.dropout), Linear(self.parts.whole_width, num_classes))
        return NodeNetwork(self.build_vectors(graph, context), head)
