"""Asks a language model for a node's class, given its text and its neighbours' texts and known classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Context, Graph, LabelledNodes, count_words

PROMPT = "{passage}\n\nWhich topic is this text about?\nOPTIONS:\n{options}"


@dataclass
class PromptNeighbours:
    words: int = 40
    neighbours: int = 4
    neighbour_words: int = 8
    calibrate: bool = True
    use_model: bool = True

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        self.context = context

    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        names = [name.lower().replace("_", " ") for name in known.class_names]
        topics = {node: names[label] for node, label in zip(known.nodes, known.labels, strict=True)}
        passages = [self.passage(graph, node, topics) for node in nodes]
        chances = self.ask(passages, names) if self.use_model else mentions(passages, names)
        return chances / chances.sum(axis=1, keepdims=True)

    def passage(self, graph: Graph, node: int, topics: dict[int, str]) -> str:
        linked = graph.adjacency.indices[slice(*graph.adjacency.indptr[node : node + 2])]
        # Those with a known class come first. Ties go by text, so that the nodes' numbers do not matter.
        chosen = sorted(linked, key=lambda other: (other not in topics, graph.texts[other]))[: self.neighbours]
        lines = [beginning(graph.texts[node], self.words)]
        for other in chosen:
            topic = f" (topic: {topics[other]})" if other in topics else ""
            lines.append(f"Related: {beginning(graph.texts[other], self.neighbour_words)}{topic}")
        return "\n".join(lines)

    def ask(self, passages: list[str], names: list[str]) -> NDArray:
        options = "\n".join(f"- {name}" for name in names)
        prompts = [PROMPT.format(passage=passage, options=options) for passage in [*passages, ""]]
        chances = self.context.choose("lm", prompts, names) + 1e-6
        # A small model favours some names whatever it reads: divide by what it says of no text (Zhao et al. 2021).
        return chances[:-1] / chances[-1] if self.calibrate else chances[:-1]


def mentions(passages: list[str], names: list[str]) -> NDArray:
    """How often a passage has a name's words, on average."""
    words = count_words(names)
    return (count_words(passages) @ words.T).toarray() / np.maximum(words.sum(axis=1), 1) + 0.1


def beginning(text: str, words: int) -> str:
    return " ".join(text.split()[:words])
