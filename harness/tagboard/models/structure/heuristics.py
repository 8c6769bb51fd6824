"""Link predictors that are a formula of the graph, and learn nothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Context, Graph, LabelledPairs
from tagboard.models.structure.overlap import adamic_adar, common_neighbours, resource_allocation
from tagboard.models.structure.pagerank import personalised_pagerank
from tagboard.models.structure.paths import distances, walk_counts


class Heuristic:
    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        """There is nothing to learn."""


class Degree(Heuristic):
    """deg(u) + deg(v). Unlike their product, the sum still ranks the candidates of a node without edges."""

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return graph.degrees[pairs].sum(axis=1)


class CommonNeighbours(Heuristic):
    """|N(u) ∩ N(v)| (Newman, 2001)."""

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return common_neighbours(graph, pairs).sum(axis=1)


class AdamicAdar(Heuristic):
    """Σ 1 / ln deg(w) over the common neighbours (Adamic and Adar, 2003)."""

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return adamic_adar(graph, pairs)


class ResourceAllocation(Heuristic):
    """Σ 1 / deg(w) over the common neighbours (Zhou, Lü and Zhang, 2009)."""

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return resource_allocation(graph, pairs)


@dataclass
class Katz(Heuristic):
    """Σ decay^l × the number of walks of length l, for l ≤ 3 (Katz, 1953)."""

    decay: float = 0.005

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return (walk_counts(graph, pairs) * self.decay ** np.arange(1, 4)).sum(axis=1)


class ShortestPath(Heuristic):
    """1 / the distance between the ends, and 0 where no path joins them."""

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return 1 / distances(graph, pairs).clip(1)


@dataclass
class PersonalisedPageRank(Heuristic):
    """π_u(v) + π_v(u), where π_u is the PageRank of a walk that restarts at u (Page et al., 1999)."""

    damping: float = 0.85

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return personalised_pagerank(graph, pairs, self.damping).sum(axis=1)
