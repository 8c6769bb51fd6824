"""A frozen encoder's cosines, with nothing fitted: between two texts, or between a text and each class's name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from tagboard.contract import Context, Graph, LabelledNodes, LabelledPairs
from tagboard.models.structure.similarity import pair_similarities

SHARPNESS = 20
"""Turns cosines into logits. Sentence encoders are commonly trained at this scale."""


class TextCosine:
    """`encoder` names a declared encoder."""

    def __init__(self, encoder: str = "text") -> None:
        self.encoder = encoder

    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        """There is nothing to learn."""

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return pair_similarities(graph, _unit(graph.embeddings[self.encoder]), pairs)


class ClassNameCosine:
    """It reads no label. `encoder` names a declared encoder."""

    def __init__(self, encoder: str = "text") -> None:
        self.encoder = encoder

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"context": None}  # it talks to the run that made it

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        self.context: Context | None = context
        self.class_names = list(train.class_names)
        self.class_vectors = self._encode(self.class_names)

    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        same = list(known.class_names) == self.class_names
        classes = self.class_vectors if same else self._encode(known.class_names)
        return softmax(SHARPNESS * _unit(graph.embeddings[self.encoder][nodes]) @ classes.T.astype(float), axis=1)

    def _encode(self, names: Sequence[str]) -> NDArray:
        if self.context is None:
            raise ValueError("An unpickled model knows only the classes that it was fitted with: fit it on these.")
        return _unit(self.context.encode(self.encoder, [name.replace("_", " ") for name in names]))


def _unit(vectors: NDArray) -> NDArray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
