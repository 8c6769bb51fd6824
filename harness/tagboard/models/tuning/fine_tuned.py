"""A fine-tuned encoder as the features of any graph encoder and pair decoder."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from tagboard.checkpoint import Checkpoint
from tagboard.contract import Context, Graph, LabelledPairs
from tagboard.models.composed import LinkModel
from tagboard.models.layers import Dropout, Linear
from tagboard.models.link_loop import LinkNetwork
from tagboard.models.tuning.features import TunedVectors
from tagboard.models.tuning.last_block import LastBlock
from tagboard.models.tuning.open_encoder import OpenEncoder
from tagboard.models.view import GraphView

_HOPS_IN_DECODER = {"product": 0, "ncn": 1, "ncnc": 1, "neognn": 0}
_DEFAULTS: dict[str, Any] = {
    "features": "text",
    "encoder": "none",
    "layers": 1,
    "hidden": 256,
    "input_dropout": 0.3,
    "feature_dropout": 0.3,
    "dropout": 0.05,
    "negatives": 4,
    "learning_rate": 0.003,
    "averaging": 0.8,
    "check_every": 4,
}


@dataclass(frozen=True)
class Tuning:
    """The second stage of `fit`, in which the encoder trains together with the rest."""

    blocks: int | Literal["all"] = 1
    """How many of the encoder's top blocks train."""
    tuning_epochs: int = 3
    tuning_steps: int = 4
    """The most steps in an epoch."""
    tuning_batch_size: int = 512
    tuning_patience: int = 2
    encoder_learning_rate: float = 1e-4
    head_learning_rate: float = 5e-4
    encoder_dropout: float = 0.1
    """On the fast path. The ordinary path has the model's own rates."""
    prefix: str = ""
    max_tokens: int = 256
    """These two are for the ordinary path, which tokenises the texts itself."""

    def __post_init__(self) -> None:
        if self.blocks != "all" and not (isinstance(self.blocks, int) and self.blocks >= 1):
            raise ValueError(f'`blocks` must be a number from 1 up, or "all", not {self.blocks!r}.')


class FineTuned(LinkModel):
    """Its keywords are those of `Tuning` and `LinkModel`; `features` names the encoder.

    `LinkModel`'s loop runs twice: first on the pretrained encoder's vectors, so that a random head's
    gradients never reach the encoder, and then with the encoder open.
    """

    def __init__(self, **params: Any) -> None:
        names = {field.name for field in fields(Tuning)}
        self.tuning = Tuning(**{name: params.pop(name) for name in names & params.keys()})
        super().__init__(**_DEFAULTS | params)

    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        tuning, warm_up = self.tuning, self.settings
        view = GraphView(graph, context.device)
        self.vectors = TunedVectors(self._load_encoder(graph, context), view, tuning.encoder_learning_rate)
        super().fit(graph, valid, context)
        self.vectors.open, self.warm_up_history = True, self.history
        self.settings = replace(
            warm_up,
            epochs=tuning.tuning_epochs,
            steps=tuning.tuning_steps,
            batch_size=tuning.tuning_batch_size,
            patience=tuning.tuning_patience,
            learning_rate=tuning.head_learning_rate,
            check_every=1,
        )
        super().fit(graph, valid, context)
        self.settings = warm_up
        self.vectors.finish()

    def build(self, graph: Graph, context: Context) -> LinkNetwork:
        return self.network if self.vectors.open else self.build_network(graph, context)

    def build_network(self, graph: Graph, context: Context) -> LinkNetwork:
        return super().build(graph, context)

    def build_features(self, graph: Graph, context: Context) -> nn.Module:
        return _Projected(self.vectors, self.parts.hidden, self.parts.input_dropout)

    @property
    def reach(self) -> int:
        """An answer reads the texts within this many hops of the pair."""
        return (0 if self.parts.encoder == "none" else self.parts.layers) + _HOPS_IN_DECODER[self.decoder]

    def _score(self, view: GraphView, pairs: NDArray) -> NDArray:
        read = np.bincount(np.ravel(pairs), minlength=view.graph.num_nodes) > 0
        for _ in range(self.reach):
            read |= view.adjacency @ read > 0
        self.vectors.refresh(view, np.flatnonzero(read))
        return super()._score(view, pairs)

    def _load_encoder(self, graph: Graph, context: Context) -> LastBlock | OpenEncoder:
        name, tuning = self.parts.features, self.tuning
        folder = context.model_path(name)
        if tuning.blocks == 1 and name in graph.token_states and Checkpoint.can_read(folder):
            return LastBlock(folder, name, tuning.encoder_dropout)
        blocks = None if tuning.blocks == "all" else tuning.blocks
        return OpenEncoder(folder, blocks, tuning.prefix, tuning.max_tokens)


class _Projected(nn.Module):
    def __init__(self, vectors: TunedVectors, width: int, dropout: float) -> None:
        super().__init__()
        self.vectors, self.dropout, self.linear = vectors, Dropout(dropout), Linear(vectors.width, width)

    def forward(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        return self.linear(self.dropout(self.vectors(view, endpoints))).float()
