"""What one training step of a link predictor hides, and what it asks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Graph
from tagboard.models.training import Training
from tagboard.models.view import GraphView

MIN_BATCHES = 4
MAX_DEFAULT_BATCH = 65_536


@dataclass(frozen=True)
class LinkTraining(Training):
    epochs: int = 128
    patience: int = 48
    """Long, because a link model's validation score often stalls for dozens of epochs before it rises."""
    check_every: int = 2
    averaging: float = 0.9
    batch_size: int | None = None
    """Edges per step. By default a quarter of them, up to 65,536."""
    steps: int | None = None
    """The most steps in an epoch. By default four, or one pass over the edges if `batch_size` is given."""
    negatives: int | Literal["shared"] = 1
    """Fresh non-edges per edge; or "shared", to rank all of a step's edges against the same `rivals`."""
    rivals: int = 256
    hide_edges: bool = True
    """Hide a batch's edges from the network while it predicts them."""

    def __post_init__(self) -> None:
        if self.negatives != "shared" and not (isinstance(self.negatives, int) and self.negatives >= 1):
            raise ValueError(f'`negatives` must be a number from 1 up, or "shared", not {self.negatives!r}.')


class Step(NamedTuple):
    view: GraphView
    edges: NDArray
    candidates: NDArray | None = None
    """Set if each edge's first end plays a new node: the nodes that it could link to."""

    def draw_rivals(self, count: int, random: np.random.Generator) -> NDArray:
        pool = np.arange(self.view.graph.num_nodes) if self.candidates is None else self.candidates
        return random.choice(pool, min(count, len(pool)), replace=False)


def edge_steps(view: GraphView, settings: LinkTraining, random: np.random.Generator) -> Iterator[Step]:
    """An epoch of predicting edges between nodes that have others."""
    for edges in batches(view.graph.edges, settings, random):
        yield Step(view.without(edges) if settings.hide_edges else view, edges)


def new_node_steps(
    view: GraphView, settings: LinkTraining, random: np.random.Generator, old: NDArray
) -> Iterator[Step]:
    """An epoch in which some nodes lose all their edges in each step, and must find them among the `old` ones."""
    edges, linked = view.graph.edges, np.flatnonzero(view.degrees)
    for batch in batches(edges, settings, random):
        cut = np.zeros(len(old), bool)
        # A share s of the nodes touches about 2 s of the edges.
        cut[random.choice(linked, math.ceil(len(linked) * len(batch) / len(edges) / 2), replace=False)] = True
        first, second = cut[edges].T
        asked = np.concatenate([edges[first & ~second], edges[second & ~first, ::-1]])
        if len(asked):
            yield Step(view.without(edges[first | second]), asked, np.flatnonzero(old & ~cut))


def batches(edges: NDArray, settings: LinkTraining, random: np.random.Generator) -> list[NDArray]:
    """One epoch's batches. By default their number is fixed, because a step propagates over every edge."""
    if not len(edges):
        raise ValueError("The graph has no edges to learn from.")
    quarter = math.ceil(len(edges) / MIN_BATCHES)
    size = settings.batch_size or min(quarter, MAX_DEFAULT_BATCH)
    if settings.hide_edges:
        size = min(size, quarter)  # else too little of a small graph is left to pass messages on
    steps = settings.steps or (len(edges) if settings.batch_size else MIN_BATCHES)
    chosen = random.choice(len(edges), min(len(edges), steps * size), replace=False)
    return np.array_split(edges[chosen], math.ceil(len(chosen) / size))


def draw_negatives(
    graph: Graph, edges: NDArray, per_edge: int, random: np.random.Generator, candidates: NDArray | None = None
) -> NDArray:
    """Each edge `per_edge` times with one end replaced, less the results that are edges or self-pairs.

    That is a random end, by any node; or the second, by one of the `candidates`. Wholly uniform pairs would
    teach that a high degree at either end makes a link, which ranks badly.
    """
    count = len(edges) * per_edge
    if candidates is None:
        first = edges[np.arange(count) // per_edge, random.integers(2, size=count)]
        second = random.integers(graph.num_nodes, size=count)
    else:
        first, second = edges[:, 0].repeat(per_edge), random.choice(candidates, count)
    pairs = np.stack([first, second], axis=1)
    return pairs[(first != second) & (graph.adjacency[first, second] == 0)]
