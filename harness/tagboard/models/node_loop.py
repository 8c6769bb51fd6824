"""The training loop of every neural node classifier, and its transfer to other classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax
from torch import Tensor, nn
from torch.nn import functional

from tagboard.contract import Context, Graph, LabelledNodes
from tagboard.models import training
from tagboard.models.sparse import gather
from tagboard.models.view import GraphView

COSINE_SHARPNESS = 10
FIRST_GUESS_EPOCH, FULL_GUESS_EPOCH = 10, 40


@dataclass(frozen=True)
class NodeTraining(training.Training):
    epochs: int = 200
    learning_rate: float = 0.005
    weight_decay: float = 5e-4
    patience: int = 30
    check_every: int = 2
    self_training: float = 0.0
    """The weight of a loss on all nodes, towards the model's own sharpened answers at its last validation."""
    smoothing: int = 0
    """How many times those answers are first averaged over the edges."""


class NodeNetwork(nn.Module):
    """`embed(view, nodes)` gives all nodes' hidden vectors [n, d]; `head` maps some of them to logits."""

    def __init__(self, embed: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.embed, self.head = embed, head

    def forward(self, view: GraphView, nodes: NDArray) -> Tensor:
        return self.head(gather(self.embed(view, nodes if self.training else None), nodes))


class NeuralNodeClassifier:
    """A `NodeClassifier` around the network that `build` makes. Its keywords are those of `NodeTraining`."""

    def __init__(self, **settings: Any) -> None:
        self.settings = NodeTraining(**settings)

    def build(self, graph: Graph, num_classes: int, context: Context) -> NodeNetwork:
        raise NotImplementedError

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        self.device, self.class_names = context.device, list(train.class_names)
        self.network = self.build(graph, len(self.class_names), context).to(self.device)
        view, settings, valid = GraphView(graph, self.device), self.settings, with_every_class(valid, train)
        train_labels, valid_labels = view.tensor(train.labels).long(), view.tensor(valid.labels).long()
        everyone, epochs, guesses = np.arange(graph.num_nodes), count(1), None

        def losses() -> Iterator[Tensor]:
            if (epoch := next(epochs)) <= FIRST_GUESS_EPOCH or guesses is None:
                yield functional.cross_entropy(self.network(view, train.nodes), train_labels)
            else:
                logits, weight = self.network(view, everyone), settings.self_training * min(1, epoch / FULL_GUESS_EPOCH)
                labelled = functional.cross_entropy(gather(logits, train.nodes), train_labels)
                yield labelled + weight * functional.cross_entropy(logits, guesses)

        def validate() -> float:
            nonlocal guesses
            logits = self.network(view, everyone if settings.self_training else valid.nodes)
            if settings.self_training:
                guesses, logits = sharpened(logits.softmax(1), view, settings.smoothing), gather(logits, valid.nodes)
            correct = (logits.argmax(1) == valid_labels).sum()
            return float(correct - functional.cross_entropy(logits, valid_labels).tanh())  # loss breaks ties

        self.history = training.train(self.network, losses, validate, settings)

    @torch.no_grad()
    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        view = GraphView(graph, self.device)
        if list(known.class_names) == self.class_names:
            logits = self.network(view, nodes)
        else:
            logits = COSINE_SHARPNESS * class_mean_cosines(self.network.embed(view, None), nodes, known)
        return softmax(logits.cpu().numpy().astype(float), axis=1)


def with_every_class(valid: LabelledNodes, train: LabelledNodes) -> LabelledNodes:
    """A class with no validation node lends its training nodes, or a model that never predicts it would look best."""
    lent = ~np.isin(train.labels, valid.labels)
    nodes, labels = np.append(valid.nodes, train.nodes[lent]), np.append(valid.labels, train.labels[lent])
    return LabelledNodes(nodes.astype(np.int64), labels, valid.class_names)


def sharpened(probabilities: Tensor, view: GraphView, smoothing: int) -> Tensor:
    """Targets for self-training. They lean a little against common classes, which would else swallow the rest."""
    for _ in range(smoothing):
        probabilities = view.normalized @ probabilities
    probabilities = functional.normalize(probabilities, p=1)
    return functional.normalize((probabilities / probabilities.mean(0).clamp(min=1e-12) ** 0.25) ** 1.5, p=1)


def class_mean_cosines(hidden: Tensor, nodes: NDArray, known: LabelledNodes) -> Tensor:
    """[Q, C] cosines of centred hidden vectors to each class's mean; -inf for a class with no example."""
    unit = functional.normalize(hidden - hidden.mean(0))
    labels = torch.tensor(known.labels, device=hidden.device).long()
    members = functional.one_hot(labels, len(known.class_names)).T.float()
    means = functional.normalize(members @ gather(unit, known.nodes))
    return (gather(unit, nodes) @ means.T).masked_fill(members.sum(1) == 0, -torch.inf)
