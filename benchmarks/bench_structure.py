"""The heuristics against networkx, and the cost of SEAL and BUDDY, on Cora's first split."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import torch
from numpy.typing import NDArray
from timing import Row, seconds

import tagboard
from tagboard import Context, Graph, LabelledPairs, models

NEGATIVES_PER_END = 250
# The sizes at which the authors' programs are timed too.
SEAL = {"hidden": 32, "hops": 2, "nodes_per_hop": 30, "batch_size": 128, "input_dropout": 0.7}
BUDDY = {"hidden": 256, "hops": 2, "batch_size": 512}


def rows() -> Iterator[Row]:
    torch.set_num_threads(1)
    dataset = tagboard.load("cora").for_links
    split = dataset.link_split(0)
    graph = Graph(dataset.texts, split.visible)
    anchors = split.test.repeat(NEGATIVES_PER_END)
    others = (anchors + np.random.default_rng(0).integers(1, graph.num_nodes, len(anchors))) % graph.num_nodes
    pairs = np.stack([anchors, others], axis=1)
    yield from _heuristics(graph, pairs)
    training = graph.with_edges(split.train)
    yield from _trained("SEAL", SEAL, 1, training, split.validation(), pairs)
    yield from _trained("BUDDY", BUDDY, 20, training, split.validation(), pairs)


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


def _trained(
    name: str, sizes: dict[str, Any], epochs: int, graph: Graph, valid: LabelledPairs, pairs: NDArray
) -> Iterator[Row]:
    model = getattr(models, name)(**sizes, epochs=epochs, check_every=epochs)
    fit = partial(model.fit, graph, valid, Context(0, "cpu", Path(tempfile.gettempdir())))
    fit()  # loads the compiled loops
    yield Row(f"{name} epoch, Cora, width {sizes['hidden']}", seconds(fit, 3) / epochs, note="validation included")
    yield Row(f"{name}, {len(pairs):,} Cora pairs", seconds(partial(model.score, graph, pairs), 3))
