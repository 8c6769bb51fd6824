"""LinkBoost: boosted trees and a small network rank pairs by their structure, their texts, and both at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from contests import Contests, draw_contests
from evidence import Evidence
from numpy.typing import NDArray
from rankers import Network, Trees
from spaces import LinkedDirections, Space, word_spaces

from tagboard import Context, Graph, LabelledPairs


@dataclass
class LinkBoost:
    use_edges: bool = True
    use_encoder: bool = True
    folds: int = 12
    max_examples: int = 10_000
    trees: int = 200
    leaves: int = 12
    epochs: int = 28
    width: int = 64

    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        if not len(graph.edges):
            raise ValueError("The graph has no edges to learn from.")
        by_fold = self._contests(graph, np.random.default_rng(context.seed))
        contests = Contests(*map(np.concatenate, zip(*by_fold, strict=True)))
        self.head = self._head(graph)
        self.booster = Trees(contests, self.trees, self.leaves, context.seed)
        self.network = Network(contests, self.epochs, self.width, context.device)

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        scores = np.empty(len(pairs))
        for rows, features in self._evidence(graph, word_spaces(graph), self.head).in_chunks(pairs):
            scores[rows] = (self.booster(features) + 2 * self.network(features)) / 3
        return scores

    def _contests(self, graph: Graph, rng: np.random.Generator) -> Iterator[Contests]:
        """Each fold of the edges is hidden from all that describes it, the encoder's head included."""
        words, wanted = word_spaces(graph), self.max_examples
        for fold in np.array_split(rng.permutation(len(graph.edges)), min(self.folds, len(graph.edges))):
            rest = graph.with_edges(np.delete(graph.edges, fold, axis=0))
            evidence = self._evidence(rest, words, self._head(rest))
            yield draw_contests(evidence, graph, graph.edges[fold[:wanted]], rng)
            if (wanted := wanted - len(fold)) <= 0:
                break

    def _head(self, graph: Graph) -> LinkedDirections | None:
        return LinkedDirections(graph) if self.use_encoder else None

    def _evidence(self, graph: Graph, words: list[Space], head: LinkedDirections | None) -> Evidence:
        return Evidence(graph, [*words, head.space(graph)] if head else words, self.use_edges)
