"""TAPE (He et al. 2024): a language model's predictions and explanations become features for GNNs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Context, Graph, LabelledNodes
from tagboard.models import NodeModel

PREDICT = "{text}\n\nWhich topic is this text about?\nOPTIONS:\n{options}"
EXPLAIN = "{text}\n\nWhat field of study is this text about, and why?"


class Tape:
    def __init__(self, sources: list[str], words: int = 40, explanation_tokens: int = 24, **network: Any) -> None:
        """`sources` names each network's features. The other keywords are `NodeModel`'s."""
        self.sources, self.words, self.explanation_tokens = sources, words, explanation_tokens
        self.networks = [NodeModel(features=source, **network) for source in sources]

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        self.context = context
        graph = self.enriched(graph, train.class_names)
        for network in self.networks:
            network.fit(graph, train, valid, context)

    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        graph = self.enriched(graph, known.class_names)
        return np.mean([network.classify(graph, nodes, known) for network in self.networks], axis=0)

    def enriched(self, graph: Graph, class_names: Sequence[str]) -> Graph:
        """A GNN reads every node, so every node is prompted. Tagboard's cache answers all but the first time."""
        texts, features = [" ".join(text.split()[: self.words]) for text in graph.texts], dict(graph.embeddings)
        if "explanation" in self.sources:
            prompts = [EXPLAIN.format(text=text) for text in texts]
            explanations = self.context.complete("lm", prompts, max_tokens=self.explanation_tokens)
            features["explanation"] = self.context.encode("text", explanations)
        if "prediction" in self.sources:
            features["prediction"] = self.predictions(texts, [name.lower().replace("_", " ") for name in class_names])
        return Graph(graph.texts, graph.edges, word_counts=graph.word_counts, embeddings=features)

    def predictions(self, texts: list[str], names: list[str]) -> NDArray:
        """The class names' embeddings, weighted by the model's belief: the same width for any classes."""
        options = "\n".join(f"- {name}" for name in names)
        chances = self.context.choose("lm", [PREDICT.format(text=text, options=options) for text in texts], names)
        weights = np.log(chances + 1e-6)
        weights -= weights.mean(axis=0)  # what the model says of every text tells nothing
        weights -= weights.mean(axis=1, keepdims=True)
        return (weights @ self.context.encode("text", names)).astype(np.float32)
