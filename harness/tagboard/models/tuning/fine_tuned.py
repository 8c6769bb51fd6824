"""A fine-tuned encoder as the features of any graph encoder and pair decoder."""

import math
from contextlib import nullcontext
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tagboard.checkpoint import Checkpoint
from tagboard.contract import Context, Graph, LabelledPairs
from tagboard.models.composed import LinkModel
from tagboard.models.tuning.features import Projected, TunedVectors, WordVectors
from tagboard.models.tuning.last_block import LastBlock
from tagboard.models.tuning.open_encoder import OpenEncoder
from tagboard.models.view import GraphView

_HOPS_IN_DECODER = {"cosine": 0, "product": 0, "ncn": 1, "ncnc": 1, "neognn": 0}
MIN_TUNING_STEPS, MAX_TUNING_STEPS = 4, 64


@dataclass(frozen=True)
class Tuning:
    """The second stage of `fit`, in which the encoder trains together with the rest."""

    blocks: int | Literal["all"] = 1
    """How many of the encoder's top blocks train."""
    tuning_epochs: int = 3
    tuning_steps: int | None = None
    """The most steps in an epoch. By default enough for half of the edges, from 4 to 64."""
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
    gradients never reach the encoder, and then with the encoder open. With `features = "words"`, a map of the word
    counts takes the encoder's place in both stages: that is an entry's graph half.
    """

    per_edge_defaults = LinkModel.per_edge_defaults | {
        "hidden": 256,
        "input_dropout": 0.3,
        "negatives": 4,
        "averaging": 0.8,
        "check_every": 4,
    }

    def __init__(self, **params: Any) -> None:
        names = {field.name for field in fields(Tuning)}
        self.tuning = Tuning(**{name: params.pop(name) for name in names & params.keys()})
        super().__init__(**{"features": "text", "encoder": "none"} | params)

    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        super().fit(graph, valid, context)
        tuning, self.warm_up_history = self.tuning, self.history
        half_a_pass = math.ceil(len(graph.edges) / tuning.tuning_batch_size / 2)
        settings = replace(
            self.settings,
            epochs=tuning.tuning_epochs,
            steps=tuning.tuning_steps or min(max(half_a_pass, MIN_TUNING_STEPS), MAX_TUNING_STEPS),
            batch_size=tuning.tuning_batch_size,
            patience=tuning.tuning_patience,
            learning_rate=tuning.head_learning_rate,
            check_every=1,
        )
        with self.vectors.opened() if isinstance(self.vectors, TunedVectors) else nullcontext():
            self.history = self._train(graph, valid, context, settings)

    def build_features(self, graph: Graph, context: Context) -> Projected:
        parts = self.parts
        self.vectors: TunedVectors | WordVectors
        if parts.reads_words and parts.features not in context.model_paths:
            self.vectors = WordVectors(graph, super().build_features(graph, context))  # type: ignore[arg-type]
        else:
            view = GraphView(graph, context.device)
            self.vectors = TunedVectors(self._load_encoder(graph, context), view, self.tuning.encoder_learning_rate)
        return Projected(self.vectors, parts.hidden, parts.input_dropout)

    @property
    def reach(self) -> int:
        """An answer reads the texts within this many hops of the pair."""
        return (0 if self.parts.encoder == "none" else self.parts.layers) + _HOPS_IN_DECODER[self.decoder]

    def _score(self, view: GraphView, pairs: NDArray) -> NDArray:
        if isinstance(self.vectors, TunedVectors):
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
