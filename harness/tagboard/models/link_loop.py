"""The training loop and the chunked scoring of every neural link predictor."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tagboard.contract import Context, Graph, LabelledPairs
from tagboard.models.link_steps import LinkTraining, Step, draw_negatives, edge_steps, new_node_steps
from tagboard.models.training import train
from tagboard.models.view import GraphView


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

    def ranking_loss(self, state: Any, step: Step, rivals: NDArray) -> Tensor:
        """Takes the place of `loss` where negatives are shared."""
        raise ValueError(f"{type(self).__name__} cannot share negatives: set `negatives` to a number.")


class NeuralLinkPredictor:
    """A `LinkPredictor` around the network that `build` makes. Its keywords are those of `LinkTraining`."""

    def __init__(self, **training: Any) -> None:
        self.settings = LinkTraining(**training)

    def build(self, graph: Graph, context: Context) -> LinkNetwork:
        raise NotImplementedError

    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        self.device = context.device
        self.network = self.build(graph, context).to(self.device)
        self.history = self._train(graph, valid, context, self.settings)

    def _train(self, graph: Graph, valid: LabelledPairs, context: Context, settings: LinkTraining) -> list[float]:
        view, random = GraphView(graph, self.device), np.random.default_rng(context.seed)
        steps = partial(edge_steps, view, settings, random)
        if context.setting == "new-nodes":
            old = np.ones(graph.num_nodes, bool)
            old[valid.pairs[:, 0]] = False
            steps = partial(new_node_steps, view, settings, random, old)

        def losses() -> Iterator[Tensor]:
            return (self._loss(step, settings, random) for step in steps())

        check_pairs, check_labels = checking_pairs(valid, random)

        def validate() -> float:
            return -mean_log_rank(self._score(view, check_pairs), check_labels)

        return train(self.network, losses, validate, settings)

    def _loss(self, step: Step, settings: LinkTraining, random: np.random.Generator) -> Tensor:
        network, view, edges = self.network, step.view, step.edges
        if settings.negatives == "shared":
            rivals = step.draw_rivals(settings.rivals, random)
            return network.ranking_loss(network.encode(view, _distinct(np.append(edges, rivals))), step, rivals)
        pairs = np.concatenate([edges, draw_negatives(view.graph, edges, settings.negatives, random, step.candidates)])
        labels = view.tensor(np.arange(len(pairs)) < len(edges)).float()
        return network.loss(view, network.encode(view, _distinct(pairs)), pairs, labels)

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return self._score(GraphView(graph, self.device), pairs)

    @torch.no_grad()
    def _score(self, view: GraphView, pairs: NDArray) -> NDArray:
        network, state = self.network, self.network.encode(view, None)
        logits = in_chunks(lambda rows: network.decode(view, state, pairs[rows]), len(pairs), network.chunk_size)
        return logits.float().cpu().numpy()


def _distinct(nodes: NDArray) -> NDArray:
    return np.flatnonzero(np.bincount(nodes.ravel()))


def in_chunks(work: Callable[[slice], Tensor], count: int, size: int) -> Tensor:
    """Joins what `work` returns for consecutive slices of `count` rows."""
    parts = [work(slice(start, start + size)) for start in range(0, count, size)]
    return torch.cat(parts) if parts else torch.empty(0)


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
