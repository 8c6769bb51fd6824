"""The training loop of every neural node classifier, and its transfer to other classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tagboard.contract import Context, Graph, LabelledNodes
from tagboard.models import training
from tagboard.models.sparse import gather
from tagboard.models.view import GraphView

COSINE_SHARPNESS = 10


@dataclass(frozen=True)
class NodeTraining(training.Training):
    epochs: int = 200
    learning_rate: float = 0.005
    weight_decay: float = 5e-4
    patience: int = 30
    check_every: int = 2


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
        view = GraphView(graph, self.device)
        valid = valid if len(valid.nodes) else train
        train_labels, valid_labels = view.tensor(train.labels).long(), view.tensor(valid.labels).long()

        def losses() -> Iterator[Tensor]:
            yield functional.cross_entropy(self.network(view, train.nodes), train_labels)

        def validate() -> float:
            logits = self.network(view, valid.nodes)
            correct = (logits.argmax(1) == valid_labels).sum()
            return float(correct - functional.cross_entropy(logits, valid_labels).tanh())  # loss breaks ties

        self.history = training.train(self.network, losses, validate, self.settings)

    @torch.no_grad()
    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        view = GraphView(graph, self.device)
        if list(known.class_names) == self.class_names:
            logits = self.network(view, nodes)
        else:
            logits = COSINE_SHARPNESS * class_mean_cosines(self.network.embed(view, None), nodes, known)
        return logits.double().softmax(1).cpu().numpy()


def class_mean_cosines(hidden: Tensor, nodes: NDArray, known: LabelledNodes) -> Tensor:
    """[Q, C] cosines of centred hidden vectors to each class's mean; -inf for a class with no example."""
    unit = functional.normalize(hidden - hidden.mean(0))
    labels = torch.tensor(known.labels, device=hidden.device).long()
    members = functional.one_hot(labels, len(known.class_names)).T.float()
    means = functional.normalize(members @ gather(unit, known.nodes))
    return (gather(unit, nodes) @ means.T).masked_fill(members.sum(1) == 0, -torch.inf)
