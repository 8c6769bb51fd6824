"""The training loop and the chunked scoring of every neural link predictor."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tagboard.contract import Context, Graph, LabelledPairs
from tagboard.models.training import Training, train
from tagboard.models.view import GraphView

MIN_BATCHES = 4
MAX_DEFAULT_BATCH = 65_536


@dataclass(frozen=True)
class LinkTraining(Training):
    epochs: int = 128
    patience: int = 48
    """Long, because a link model's validation score often stalls for dozens of epochs before it rises."""
    check_every: int = 2
    averaging: float = 0.9
    batch_size: int | None = None
    """Edges per step. By default a quarter of them, up to 65,536."""
    steps: int | None = None
    """The most steps in an epoch. By default four, or one pass over the edges if `batch_size` is given."""
    negatives: int = 1
    """Fresh non-edges per edge."""
    hide_edges: bool = True
    """Hide a batch's edges from the network while it predicts them."""


class LinkNetwork(nn.Module):
    """What the loop trains. Pairs are NumPy arrays [P, 2]."""

    chunk_size = 2048
    """The most pairs that `decode` gets at once when scoring."""

    def encode(self, view: GraphView, endpoints: NDArray | None = None) -> Any:
        """The work that all pairs share. In training, `endpoints` holds the distinct nodes of the batch."""
        return None

    def decode(self, view: GraphView, state: Any, pairs: NDArray) -> Tensor:
        """Logits [P], given what `encode` returned."""
        raise NotImplementedError

    def loss(self, view: GraphView, state: Any, pairs: NDArray, labels: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(self.decode(view, state, pairs), labels)


class NeuralLinkPredictor:
    """A `LinkPredictor` around the network that `build` makes. Its keywords are those of `LinkTraining`."""

    def __init__(self, **training: Any) -> None:
        self.settings = LinkTraining(**training)

    def build(self, graph: Graph, context: Context) -> LinkNetwork:
        raise NotImplementedError

    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        self.device = context.device
        self.network = self.build(graph, context).to(self.device)
        view, random = GraphView(graph, self.device), np.random.default_rng(context.seed)

        def losses() -> Iterator[Tensor]:
            for edges in batches(graph.edges, self.settings, random):
                seen = view.without(edges) if self.settings.hide_edges else view
                pairs = np.concatenate([edges, draw_negatives(graph, edges, self.settings.negatives, random)])
                labels = view.tensor(np.arange(len(pairs)) < len(edges)).float()
                endpoints = np.flatnonzero(np.bincount(pairs.ravel()))
                yield self.network.loss(seen, self.network.encode(seen, endpoints), pairs, labels)

        check_pairs, check_labels = checking_pairs(valid, random)

        def validate() -> float:
            return -mean_log_rank(self._score(view, check_pairs), check_labels)

        self.history = train(self.network, losses, validate, self.settings)

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return self._score(GraphView(graph, self.device), pairs)

    @torch.no_grad()
    def _score(self, view: GraphView, pairs: NDArray) -> NDArray:
        network, state = self.network, self.network.encode(view, None)
        logits = in_chunks(lambda rows: network.decode(view, state, pairs[rows]), len(pairs), network.chunk_size)
        return logits.float().cpu().numpy()


def in_chunks(work: Callable[[slice], Tensor], count: int, size: int) -> Tensor:
    """Joins what `work` returns for consecutive slices of `count` rows."""
    parts = [work(slice(start, start + size)) for start in range(0, count, size)]
    return torch.cat(parts) if parts else torch.empty(0)


def batches(edges: NDArray, settings: LinkTraining, random: np.random.Generator) -> list[NDArray]:
    """One epoch's batches. By default their number is fixed, because a step propagates over every edge."""
    if not len(edges):
        raise ValueError("The graph has no edges to learn from.")
    quarter = math.ceil(len(edges) / MIN_BATCHES)
    size = settings.batch_size or min(quarter, MAX_DEFAULT_BATCH)
    if settings.hide_edges:
        size = min(size, quarter)  # else too little of a small graph is left to pass messages on
    steps = settings.steps or (len(edges) if settings.batch_size else MIN_BATCHES)
    chosen = random.choice(len(edges), min(len(edges), steps * size), replace=False)
    return np.array_split(edges[chosen], math.ceil(len(chosen) / size))


def draw_negatives(graph: Graph, edges: NDArray, per_edge: int, random: np.random.Generator) -> NDArray:
    """Each edge `per_edge` times with a random end replaced, less the results that are edges or self-pairs.

    Wholly uniform pairs would teach that a high degree at either end makes a link, which ranks badly.
    """
    count = len(edges) * per_edge
    first = edges[np.arange(count) // per_edge, random.integers(2, size=count)]
    second = random.integers(graph.num_nodes, size=count)
    pairs = np.stack([first, second], axis=1)
    return pairs[(first != second) & (graph.adjacency[first, second] == 0)]


def checking_pairs(valid: LabelledPairs, random: np.random.Generator) -> tuple[NDArray, NDArray]:
    """The validation pool and as many of the per-edge negatives again, with labels. `mrr` is too dear."""
    listed = valid.ranking_rows[:, 1:]
    listed = listed[listed >= 0]
    extra = valid.ranking_pairs[random.choice(listed, min(len(listed), len(valid.pairs)), replace=False)]
    return np.concatenate([valid.pairs, extra]), np.pad(valid.labels, (0, len(extra)))


def mean_log_rank(scores: NDArray, labels: NDArray) -> float:
    """Of the positives among the negatives. It favours the top as MRR does, with far less noise."""
    positives, negatives = scores[labels == 1], np.sort(scores[labels == 0])
    below = (negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")) / 2
    return float(np.log1p(len(negatives) - below).sum() / max(len(positives), 1))
