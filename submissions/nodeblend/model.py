"""NodeBlend: words, an encoder, class names and edges, each trusted as far as the graph at hand bears it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from blend import Blend
from numpy.typing import NDArray
from scipy.special import softmax
from views import Reader, Views, unit

from tagboard import Context, Graph, LabelledNodes

PHRASINGS = ("{}", "This text is about {}.", "This is a {}.", "A document in the category {}.")


@dataclass
class NodeBlend:
    use_edges: bool = True
    use_encoder: bool = True
    rounds: int = 4
    """Of learning from the unlabelled nodes."""
    firmness: float = 15
    """How much evidence from `valid` it takes to move an expert's weight."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"context": None}  # it talks to the run that made it

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        self.context: Context | None = context
        self.seed = context.seed
        self.encoded_names: dict[str, NDArray] = {}
        self.reader, self.blend, _ = self._learn(graph, train, valid)

    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        if _same(known, self.blend.train):
            blend, views = self.blend, Views(self.reader, graph)
        else:
            _, blend, views = self._learn(graph, known, _part(known, slice(0)))
        return softmax(blend(views)[nodes].astype(float), axis=1)

    def _learn(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes) -> tuple[Reader, Blend, Views]:
        rng = np.random.default_rng(self.seed)
        reader = Reader(graph, self.use_edges, self.use_encoder, rng)
        views = Views(reader, graph)
        # A number is no name: it would match the texts that happen to hold it.
        names = [name.replace("_", " ") if any(map(str.isalpha, name)) else "" for name in train.class_names]
        vectors = {"word_topics": reader.topics_of(names)}
        if self.use_encoder:
            vectors["embeddings"] = self._encode(names, views.embeddings.shape[1])
        return reader, Blend(views, vectors, train, valid, self.rounds, self.firmness, rng), views

    def _encode(self, names: Sequence[str], width: int) -> NDArray:
        """Zeros for an empty name, and for one that an unpickled model has not met."""
        new = [name for name in names if name and name not in self.encoded_names]
        if new and self.context:
            phrases = self.context.encode("text", [phrasing.format(name) for name in new for phrasing in PHRASINGS])
            self.encoded_names |= zip(new, unit(phrases.reshape(len(new), -1, width).mean(axis=1)), strict=True)
        return np.array([self.encoded_names.get(name, np.zeros(width)) for name in names], np.float32)


def _part(labelled: LabelledNodes, rows: NDArray | slice) -> LabelledNodes:
    return LabelledNodes(labelled.nodes[rows], labelled.labels[rows], labelled.class_names)


def _same(one: LabelledNodes, other: LabelledNodes) -> bool:
    return all(np.array_equal(getattr(one, part), getattr(other, part)) for part in ("nodes", "labels", "class_names"))
