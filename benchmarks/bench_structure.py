"""The heuristics against networkx, on Cora's first split."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from timing import Row, seconds

import tagboard
from tagboard import Graph, models

NEGATIVES_PER_END = 250


def rows() -> Iterator[Row]:
    dataset = tagboard.load("cora").for_links
    split = dataset.link_split(0)
    graph = Graph(dataset.texts, split.visible)
    anchors = split.test.repeat(NEGATIVES_PER_END)
    others = (anchors + np.random.default_rng(0).integers(1, graph.num_nodes, len(anchors))) % graph.num_nodes
    pairs = np.stack([anchors, others], axis=1)
    yield from _heuristics(graph, pairs)


def _heuristics(graph: Graph, pairs: NDArray) -> Iterator[Row]:
    peer, listed = nx.from_scipy_sparse_array(graph.adjacency), pairs.tolist()

    def index(function: Callable[..., Any]) -> list[float]:
        return [score for _, _, score in function(peer, listed)]

    def pagerank() -> list[float]:
        # One solve for each anchor, by the same identity as ours, at its default and looser tolerance.
        ranks = {u: nx.pagerank(peer, personalization={u: 1}) for u in set(pairs[:, 0].tolist())}
        degree = dict(peer.degree)
        return [ranks[u][v] * (1 + degree[u] / degree[v]) if degree[v] else 0 for u, v in listed]

    for name, model, theirs in [
        ("CN", models.CommonNeighbours(), lambda: [len(nx.common_neighbors(peer, u, v)) for u, v in listed]),
        ("AA", models.AdamicAdar(), partial(index, nx.adamic_adar_index)),
        ("RA", models.ResourceAllocation(), partial(index, nx.resource_allocation_index)),
        ("PPR", models.PersonalisedPageRank(), pagerank),
    ]:
        difference = np.abs(model.score(graph, pairs) - theirs()).max()
        yield Row(
            f"{name}, {len(pairs):,} Cora pairs",
            seconds(partial(model.score, graph, pairs)),
            "networkx",
            seconds(theirs, 1 if name == "PPR" else 3),
            goal=20,
            note=f"scores differ by at most {difference:.0e}",
        )
