"""Random walks, uniform or with node2vec's bias."""

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Graph
from tagboard.models.structure.compiled import compiled, neighbour_lists
from tagboard.models.structure.overlap import is_neighbour


def random_walks(graph: Graph, length: int, rng: np.random.Generator, p: float = 1, q: float = 1) -> NDArray:
    """[W, length] nodes: one walk from each node that has an edge, in random order.

    A step back has the weight 1 / p, a step to a neighbour of the previous node 1, and any other 1 / q.
    """
    if length < 2 or min(p, q) <= 0:
        raise ValueError("A walk needs a `length` of at least 2, and `p` and `q` above 0.")
    origins = rng.permutation(np.flatnonzero(graph.degrees))
    weights = np.array([1 / p, 1, 1 / q])
    return _walk(*neighbour_lists(graph), origins, length, weights / weights.max(), rng)


@compiled
def _walk(
    starts: NDArray,
    neighbours: NDArray,
    origins: NDArray,
    length: int,
    chances: NDArray,
    rng: np.random.Generator,
) -> NDArray:
    """Proposes a uniform step and accepts it by its weight, which needs no table for each edge."""
    walks = np.empty((len(origins), length), np.int64)
    for row in range(len(origins)):
        walks[row, 0] = origins[row]
        step = 1
        while step < length:
            here = walks[row, step - 1]
            choices = neighbours[starts[here] : starts[here + 1]]
            proposed = choices[int(rng.random() * len(choices))]
            chance = 1.0
            if step > 1 and len(choices) > 1:
                previous = walks[row, step - 2]
                near = is_neighbour(starts, neighbours, previous, proposed)
                chance = chances[0 if proposed == previous else 1 if near else 2]
            if rng.random() < chance:
                walks[row, step] = proposed
                step += 1
    return walks
