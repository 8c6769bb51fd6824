"""Skip-gram with negative sampling, on sequences of nodes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Graph
from tagboard.models.structure.compiled import compiled

RATE = 0.025
NEGATIVES = 5


class SkipGram(NamedTuple):
    """Two float32 tables [n, width]."""

    vectors: NDArray
    contexts: NDArray
    tied: bool
    """A node has one vector, as centre and as context."""

    @classmethod
    def untrained(cls, num_nodes: int, width: int, rng: np.random.Generator, tied: bool = False) -> SkipGram:
        vectors = (rng.random((num_nodes, width), np.float32) - 0.5) / width
        return cls(vectors, vectors if tied else np.zeros_like(vectors), tied)

    def trained(
        self, graph: Graph, draw_walks: Callable[[], NDArray], rounds: int, window: int, rng: np.random.Generator
    ) -> SkipGram:
        """A copy that has learned to predict the nodes up to `window` steps away in walks [W, length].

        Each round draws new walks, and the rate falls towards zero over the rounds. Noise is drawn by degree^0.75.
        """
        if graph.num_nodes != len(self.vectors):
            raise ValueError("Node embeddings are tied to the nodes they were fitted on: set `inductive = false`.")
        vectors = self.vectors.copy()
        contexts = vectors if self.tied else self.contexts.copy()
        noise = np.repeat(np.arange(graph.num_nodes), np.rint(4 * graph.degrees**0.75).astype(np.int64))
        for done in range(rounds):
            _descend(vectors, contexts, draw_walks(), noise, window, NEGATIVES, RATE * (1 - done / rounds), rng)
        return SkipGram(vectors, contexts, self.tied)


@compiled
def _descend(
    vectors: NDArray,
    contexts: NDArray,
    walks: NDArray,
    noise: NDArray,
    window: int,
    negatives: int,
    rate: float,
    rng: np.random.Generator,
) -> None:
    width, length = vectors.shape[1], walks.shape[1]
    change = np.zeros(width, np.float32)
    targets = np.empty(1 + negatives, np.int64)
    steps = np.empty(1 + negatives, np.float32)
    for row in range(len(walks)):
        for position in range(length):
            targets[0] = walks[row, position]
            reach = 1 + int(rng.random() * window)  # as in word2vec, nearer nodes count more often
            for nearby in range(max(0, position - reach), min(length, position + reach + 1)):
                node = walks[row, nearby]
                if node == targets[0]:
                    continue
                for k in range(1 + negatives):
                    if k:
                        targets[k] = noise[int(rng.random() * len(noise))]
                    logit = np.float32(0)
                    for lane in range(width):
                        logit += vectors[node, lane] * contexts[targets[k], lane]
                    steps[k] = logit
                for k in range(1 + negatives):
                    steps[k] = rate * ((k == 0) - 1 / (1 + np.exp(-steps[k])))
                for k in range(1 + negatives):
                    target, step = targets[k], steps[k]
                    for lane in range(width):
                        change[lane] += step * contexts[target, lane]
                        contexts[target, lane] += step * vectors[node, lane]
                for lane in range(width):
                    vectors[node, lane] += change[lane]
                    change[lane] = 0
