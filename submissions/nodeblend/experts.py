"""An expert gives every node a score for every class.

It reads the views and the beliefs, float32 [nodes, classes]. At first these hold the known labels alone; in later
rounds they also hold the last round's probabilities for all other nodes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from views import Views, diffuse

type Expert = Callable[[Views, NDArray], NDArray]

_SOLVER_STEPS = 12


@dataclass(frozen=True)
class Linear:
    """A linear function of one view, then averaged over `hops` steps along the edges."""

    view: str
    weights: NDArray
    bias: NDArray
    hops: int = 0

    def __call__(self, views: Views, beliefs: NDArray) -> NDArray:
        return diffuse(views.step, getattr(views, self.view) @ self.weights, self.hops) + self.bias


def name_match(views: Views, view: str, names: NDArray) -> Linear:
    """Cosines to the class names. A name that is near to all texts is either vague or common, so it keeps a part."""
    return Linear(view, names.T, -0.7 * names @ getattr(views, view).mean(axis=0))


def ridge(rows: NDArray, targets: NDArray, penalty: float, importance: NDArray | None = None) -> tuple[NDArray, ...]:
    """The weights and the bias. The penalty is in units of the rows' variance."""
    importance = np.ones(len(rows), np.float32) if importance is None else importance
    mean_row, mean_target = (importance @ each / importance.sum() for each in (rows, targets))
    root = np.sqrt(importance)[:, None]
    centred = root * (rows - mean_row)
    gram = (centred.T @ centred).astype(float)
    gram += (penalty * gram.trace() / importance.sum() + 1e-3) * np.eye(len(gram))
    weights = np.linalg.solve(gram, centred.T @ (root * (targets - mean_target))).astype(np.float32)
    return weights, mean_target - mean_row @ weights


def word_ridge(views: Views, nodes: NDArray, targets: NDArray, hops: int, rng: np.random.Generator) -> Linear:
    """Ridge regression on every word within `hops` of a node, by conjugate gradients: that matrix is never formed."""

    def to_words(duals: NDArray) -> NDArray:
        on_graph = np.zeros((views.num_nodes, duals.shape[1]), np.float32)
        on_graph[nodes] = duals
        return views.words.T @ diffuse(views.step.T, on_graph, hops)

    def to_nodes(weights: NDArray) -> NDArray:
        return diffuse(views.step, views.words @ weights, hops)[nodes]

    probe = _centred(rng.standard_normal((len(nodes), 16), np.float32))
    penalty = np.square(to_words(probe)).sum() / probe.size + 1e-3  # the rows' variance, by Hutchinson's estimate
    residual = direction = _centred(targets)
    duals, error = np.zeros_like(targets), np.square(residual).sum(axis=0)
    for _ in range(_SOLVER_STEPS):
        image = _centred(to_nodes(to_words(direction))) + penalty * direction
        length = error / (direction * image).sum(axis=0).clip(1e-12)
        duals, residual = duals + length * direction, residual - length * image
        error, last_error = np.square(residual).sum(axis=0), error
        direction = residual + error / last_error.clip(1e-12) * direction
    weights = to_words(duals)
    return Linear("words", weights, (targets - to_nodes(weights)).mean(axis=0), hops)


@dataclass(frozen=True)
class Propagation:
    """How much more of each class is believed to be around a node than in the whole graph."""

    hops: int

    def __call__(self, views: Views, beliefs: NDArray) -> NDArray:
        around = diffuse(views.step, beliefs, self.hops, restart=0.05)
        return np.log(around / beliefs.mean(axis=0).clip(1e-9) + 0.02)


class Compatibility:
    """Which classes link to which, be they alike or not: a regression on the beliefs one and two steps away."""

    def __init__(self, views: Views, beliefs: NDArray, importance: NDArray) -> None:
        self.weights, self.bias = ridge(self._rows(views, beliefs), beliefs, 1, importance)

    def __call__(self, views: Views, beliefs: NDArray) -> NDArray:
        return self._rows(views, beliefs) @ self.weights + self.bias

    @staticmethod
    def _rows(views: Views, beliefs: NDArray) -> NDArray:
        near = views.neighbour_mean @ beliefs
        return np.hstack([near, views.neighbour_mean @ near, views.popularity])


def _centred(columns: NDArray) -> NDArray:
    return columns - columns.mean(axis=0)
