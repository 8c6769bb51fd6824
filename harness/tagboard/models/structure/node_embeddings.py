"""DeepWalk, node2vec and LINE: a vector for each node of one graph, and a classifier on their product."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from tagboard.contract import Context, Graph
from tagboard.models.decoders import pair_product
from tagboard.models.link_loop import LinkNetwork, NeuralLinkPredictor
from tagboard.models.structure.skip_gram import SkipGram
from tagboard.models.structure.walks import random_walks
from tagboard.models.view import GraphView

UPDATE_SHARE = 0.25


class _ProductClassifier(LinkNetwork):
    """Logistic regression on z_u ⊙ z_v. It starts from the cosine, which the vectors were trained for."""

    def __init__(self, embed: Callable[[Graph], NDArray], width: int) -> None:
        super().__init__()
        self.embed, self.linear = embed, nn.Linear(width, 1)
        nn.init.ones_(self.linear.weight)

    def encode(self, view: GraphView, endpoints: NDArray | None = None) -> Tensor:
        return view.cached(self, lambda: view.tensor(self.embed(view.graph)))

    def decode(self, view: GraphView, state: Tensor, pairs: NDArray) -> Tensor:
        return self.linear(pair_product(state, pairs)).squeeze(1)


class _NodeEmbedding(NeuralLinkPredictor):
    """Skip-gram tables, joined and then fixed while the loop fits the classifier.

    Handed the same nodes with other edges, it trains a copy of the tables on those for a quarter of the rounds.
    Otherwise it alone would answer test queries without the validation edges.
    """

    tied: tuple[bool, ...] = (False,)
    """One item for each table."""

    def __init__(self, width: int, rounds: int, window: int, **training: Any) -> None:
        super().__init__(**{"epochs": 30, "patience": 10, "learning_rate": 0.01, "hide_edges": False} | training)
        self.width, self.rounds, self.window = width, rounds, window

    def draw_walks(self, graph: Graph, rng: np.random.Generator) -> NDArray:
        raise NotImplementedError

    def build(self, graph: Graph, context: Context) -> LinkNetwork:
        self.seed, self.fitted_edges = context.seed, graph.edges
        rng, width = np.random.default_rng([self.seed, 1]), self.width // len(self.tied)
        self.tables = [SkipGram.untrained(graph.num_nodes, width, rng, tied) for tied in self.tied]
        self.tables = self._trained(graph, self.rounds)
        return _ProductClassifier(self.vectors, width * len(self.tied))

    def vectors(self, graph: Graph) -> NDArray:
        """float32 [n, width]: each table's vectors, centred and of length 1; zero for a node without edges."""
        unchanged = np.array_equal(graph.edges, self.fitted_edges)
        tables = self._trained(graph, 0 if unchanged else math.ceil(UPDATE_SHARE * self.rounds))
        linked = (graph.degrees > 0)[:, None]
        centred = [table.vectors - table.vectors.mean(axis=0) for table in tables]
        return np.hstack([normalize(vectors * linked) for vectors in centred])

    def _trained(self, graph: Graph, rounds: int) -> list[SkipGram]:
        rng = np.random.default_rng([self.seed, 2, rounds])
        draw = partial(self.draw_walks, graph, rng)
        return [table.trained(graph, draw, rounds, self.window, rng) for table in self.tables]


class Node2Vec(_NodeEmbedding):
    """Skip-gram on `walks` walks from each node, biased by `p` and `q` (Grover and Leskovec, 2016)."""

    def __init__(
        self,
        p: float = 1,
        q: float = 1,
        width: int = 64,
        walks: int = 10,
        walk_length: int = 40,
        window: int = 5,
        **training: Any,
    ) -> None:
        super().__init__(width, walks, window, **training)
        self.p, self.q, self.walk_length = p, q, walk_length

    def draw_walks(self, graph: Graph, rng: np.random.Generator) -> NDArray:
        return random_walks(graph, self.walk_length, rng, self.p, self.q)


class DeepWalk(Node2Vec):
    """Skip-gram on uniform walks (Perozzi, Al-Rfou and Skiena, 2014)."""

    def __init__(self, **params: Any) -> None:
        super().__init__(p=1, q=1, **params)


class LINE(_NodeEmbedding):
    """First- and second-order vectors, each half of the width, from `passes` over the edges (Tang et al., 2015).

    The first are alike for neighbours, the second for nodes that have the same neighbours.
    """

    tied = (True, False)

    def __init__(self, width: int = 128, passes: int = 200, **training: Any) -> None:
        super().__init__(width, passes, 1, **training)

    def draw_walks(self, graph: Graph, rng: np.random.Generator) -> NDArray:
        return graph.edges[rng.permutation(len(graph.edges))]
