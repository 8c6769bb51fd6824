"""LinkBoost: boosted trees and a small network rank pairs by their structure, their texts, and both at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from contests import Contests, draw_contests
from evidence import Evidence
from leads import Leads, Mentions
from newcomers import TwoPasses, lessons
from numpy.typing import NDArray
from rankers import Network, Ranker, Trees
from spaces import LinkedDirections, Space, centred_embeddings, word_spaces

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
        rng, learn = np.random.default_rng(context.seed), partial(self._learn, context)
        self.head = self._head(graph)
        self.ranker: Ranker | TwoPasses
        if context.setting == "new-nodes":
            words, mentions = self._fixed_spaces(graph), Mentions(graph)
            old = ~np.isin(np.arange(graph.num_nodes), valid.pairs[:, 0])

            def leads_on(rest: Graph) -> Leads:
                return Leads(rest, _spaces(rest, words, self._head(rest)), mentions, self.use_edges)

            self.ranker = TwoPasses([*lessons(graph, old, leads_on, self.folds, self.max_examples, rng)], learn, rng)
        else:
            self.ranker = learn([*self._contests(graph, rng)], True)

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        if isinstance(self.ranker, TwoPasses):
            spaces = _spaces(graph, self._fixed_spaces(graph), self.head)
            return self.ranker.score(Leads(graph, spaces, Mentions(graph), self.use_edges), pairs)
        spaces, scores = _spaces(graph, word_spaces(graph), self.head), np.empty(len(pairs))
        for rows, features in Evidence(graph, spaces, self.use_edges).in_chunks(pairs):
            scores[rows] = self.ranker(features)
        return scores

    def _learn(self, context: Context, parts: list[Contests], with_trees: bool) -> Ranker:
        contests = Contests(*map(np.concatenate, zip(*parts, strict=True)))
        trees = Trees(contests, self.trees, self.leaves, context.seed) if with_trees else None
        epochs = self.epochs if with_trees else -(-self.epochs // 4)
        return Ranker(Network(contests, epochs, self.width, context.device), trees)

    def _contests(self, graph: Graph, rng: np.random.Generator) -> Iterator[Contests]:
        """Each fold of the edges is hidden from all that describes it, the encoder's head included."""
        words, wanted = word_spaces(graph), self.max_examples
        for fold in np.array_split(rng.permutation(len(graph.edges)), min(self.folds, len(graph.edges))):
            rest = graph.with_edges(np.delete(graph.edges, fold, axis=0))
            evidence = Evidence(rest, _spaces(rest, words, self._head(rest)), self.use_edges)
            yield draw_contests(evidence, graph, graph.edges[fold[:wanted]], rng)
            if (wanted := wanted - len(fold)) <= 0:
                break

    def _fixed_spaces(self, graph: Graph) -> list[Space]:
        """For new nodes. The plain embedding also finds texts that are alike where linked ones are not."""
        return word_spaces(graph) + ([Space(centred_embeddings(graph))] if self.use_encoder else [])

    def _head(self, graph: Graph) -> LinkedDirections | None:
        return LinkedDirections(graph) if self.use_encoder else None


def _spaces(graph: Graph, words: list[Space], head: LinkedDirections | None) -> list[Space]:
    return [*words, head.space(graph)] if head else words
