"""How far to trust each expert, the edges, and the classes' shares."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from views import Views


def spread(scores: NDArray) -> float:
    """The size of an expert's preferences among classes; 0 if it says the same of every node."""
    preferences = scores - scores.mean(axis=1, keepdims=True)
    return float(np.sqrt(np.square(preferences).mean())) if np.ptp(preferences, axis=0).max() > 1e-4 else 0.0


def weigh(scores: NDArray, labels: NDArray, expected: NDArray, firmness: float) -> NDArray:
    """The likeliest weights of scores [nodes, classes, experts] in a softmax, under a normal prior at `expected`."""
    scores = scores.astype(float)
    right = scores[np.arange(len(labels)), labels].sum(axis=0)

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        log_chances, away = log_softmax(scores @ weights, axis=1), weights - expected
        value = firmness / 2 * away @ away - log_chances[np.arange(len(labels)), labels].sum()
        return value, firmness * away + np.tensordot(np.exp(log_chances), scores) - right

    best = minimize(loss, expected, jac=True, method="L-BFGS-B", tol=1e-6).x if len(labels) else expected
    return best.astype(np.float32)


def edge_trust(views: Views, text_scores: NDArray) -> float:
    """From 0 to 1: whether linked nodes share a class, as judged by their texts alone. It needs no label."""
    if not (linked := views.degrees > 0).any():
        return 0.0
    if not spread(text_scores[linked]):
        return 1.0  # the edges are all there is
    chances = softmax(2 * text_scores / spread(text_scores), axis=1)
    own = chances[linked] - chances[linked].mean(axis=0)
    slope = (own * (views.neighbour_mean @ chances)[linked]).sum() / np.square(own).sum().clip(1e-9)
    return float(np.clip((slope - 0.05) / 0.3, 0, 1))


def share_shift(logits: NDArray) -> NDArray:
    """What to add to logits that assume equal class shares, for the shares that these nodes seem to have.

    Five labels of each class say nothing of which is common. This is expectation-maximisation over the shares.
    """
    nodes, classes = logits.shape
    chances, ratios = softmax(logits.astype(float), axis=1), np.ones(classes)
    doubt = 0.02 * nodes + classes  # so many imagined nodes keep the shares equal
    for _ in range(20):
        counts = ratios * (1 / (chances @ ratios) @ chances)
        ratios = (counts * classes + doubt) / (nodes + doubt)
    return np.log(ratios).astype(np.float32)
