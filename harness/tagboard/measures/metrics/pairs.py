"""Metrics that rank each held-out edge among negatives: its own list of them, or the pool that all share."""

from numpy.typing import NDArray

from tagboard.data.hard_negatives import MAX_NODES
from tagboard.measures.metrics.metric import Metric
from tagboard.metrics import ranking
from tagboard.tasks.truth import RankedPairs

_NO_LISTS = {
    "mrr_hard": f"Hard negatives are drawn for graphs of up to {MAX_NODES:,} nodes.",
    "mrr_given": "The dataset came with no lists of negatives.",
}


def _listed(metric: Metric, truth: RankedPairs, answers: NDArray) -> dict[str, NDArray] | str:
    if metric.name not in truth.lists:
        return _NO_LISTS[metric.name]
    return {metric.name: ranking.reciprocal_ranks(answers, truth.lists[metric.name])}


def _pooled(metric: Metric, truth: RankedPairs, answers: NDArray) -> dict[str, NDArray]:
    formula = ranking.pool_auc if metric.name == "auc" else ranking.pool_reciprocal_ranks
    return {metric.name: formula(answers[truth.positives], answers[truth.pool])}


def _hits(metric: Metric, truth: RankedPairs, answers: NDArray) -> dict[str, NDArray] | str:
    if (hits := ranking.pool_hits(answers[truth.positives], answers[truth.pool], metric.cutoff)) is None:
        return f"It needs {metric.cutoff} negatives, and the test pool has {len(truth.pool)}."
    return {metric.name: hits}


METRICS = (
    Metric("mrr_given", RankedPairs, _listed, usual=False),
    Metric("mrr_edge", RankedPairs, _listed),
    Metric("mrr_hard", RankedPairs, _listed),
    Metric("mrr_pool", RankedPairs, _pooled),
    Metric("hits@50", RankedPairs, _hits),
    Metric("hits@100", RankedPairs, _hits),
    Metric("auc", RankedPairs, _pooled),
)
