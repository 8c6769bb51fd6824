"""Metrics that rank a new node's true neighbours among all its other candidates."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tagboard.measures.metrics.metric import Metric
from tagboard.metrics.ranking import negatives_above
from tagboard.tasks.truth import Neighbours


def _ranks(truth: Neighbours, answers: NDArray) -> Iterator[NDArray]:
    for start, end in pairwise(truth.starts.tolist()):
        scores, is_edge = answers[start:end], truth.is_edge[start:end]
        yield 1 + negatives_above(scores[is_edge], scores[~is_edge])


def _mrr(metric: Metric, truth: Neighbours, answers: NDArray) -> dict[str, NDArray]:
    return {metric.name: np.array([np.mean(1 / ranks) for ranks in _ranks(truth, answers)])}


def _recall(metric: Metric, truth: Neighbours, answers: NDArray) -> dict[str, NDArray]:
    return {metric.name: np.array([np.mean(ranks <= metric.cutoff) for ranks in _ranks(truth, answers)])}


METRICS = (Metric("mrr", Neighbours, _mrr), Metric("recall@10", Neighbours, _recall))
