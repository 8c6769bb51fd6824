"""Asks a language model which class a node's text is about."""

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Context, Graph, LabelledNodes

PROMPT = "{text}\n\nWhich topic is this text about?\nOPTIONS:\n{options}"


class Prompt:
    def __init__(self, words: int = 40, calibrate: bool = True) -> None:
        self.words, self.calibrate = words, calibrate

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        self.context = context

    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        names = [name.lower().replace("_", " ") for name in known.class_names]
        options = "\n".join(f"- {name}" for name in names)
        texts = [" ".join(graph.texts[node].split()[: self.words]) for node in nodes]
        prompts = [PROMPT.format(text=text, options=options) for text in [*texts, ""]]
        chances = self.context.choose("lm", prompts, names) + 1e-6
        # A small model favours some names whatever it reads: divide by what it says of no text (Zhao et al. 2021).
        chances = chances[:-1] / chances[-1] if self.calibrate else chances[:-1]
        return chances / np.sum(chances, axis=1, keepdims=True)
