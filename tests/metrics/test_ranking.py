import sys

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tagboard.metrics import ranking


@pytest.fixture(scope="module")
def ogb():
    sys.modules["outdated"] = None  # else importing ogb asks the network for its newest version
    from ogb.linkproppred import Evaluator

    def evaluate(metric, positives, negatives):
        import torch

        evaluator = Evaluator("ogbl-citation2" if metric == "mrr" else "ogbl-collab")
        return evaluator.eval({"y_pred_pos": torch.tensor(positives), "y_pred_neg": torch.tensor(negatives)})

    return evaluate


@pytest.mark.parametrize("levels", [2, 10, 10**9])
def test_link_metrics_equal_ogb_and_scikit_learn_with_and_without_ties(ogb, levels):
    random = np.random.default_rng(levels)
    positives, pool, lists = (random.integers(0, levels, size) * 1.0 for size in (200, 300, (200, 40)))
    positives += levels // 3
    assert ranking.list_reciprocal_ranks(positives, lists) == pytest.approx(ogb("mrr", positives, lists)["mrr_list"])
    shared = ogb("mrr", positives, np.tile(pool, (200, 1)))["mrr_list"]
    assert ranking.pool_reciprocal_ranks(positives, pool) == pytest.approx(shared)
    assert ranking.pool_hits(positives, pool, 50).mean() == pytest.approx(ogb("hits", positives, pool)["hits@50"])
    expected = roc_auc_score([1] * 200 + [0] * 300, np.concatenate([positives, pool]))
    assert ranking.pool_auc(positives, pool).mean() == pytest.approx(expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_constant_scorer_wins_nothing_on_ties(dtype):
    positive, negatives = np.full(1, 0.5, dtype), np.full(9, 0.5, dtype)
    assert ranking.pool_reciprocal_ranks(positive, negatives) == pytest.approx([1 / 5.5])
    assert ranking.list_reciprocal_ranks(positive, negatives[None]) == pytest.approx([1 / 5.5])
    assert ranking.pool_auc(positive, negatives) == [0.5]
    assert ranking.pool_hits(positive, negatives, 1) == [0]


def test_hits_needs_k_negatives():
    assert ranking.pool_hits(np.ones(3), np.zeros(19), 50) is None


def test_padding_is_no_negative():
    scores = np.array([-5.0, -9.0, 3.0])
    assert ranking.reciprocal_ranks(scores, np.array([[0, 1, -1], [0, 2, -1]])).tolist() == [1, 0.5]


def test_very_long_lists_do_not_overflow_the_counter():
    assert ranking.list_reciprocal_ranks(np.zeros(1), np.ones((1, 40_000))) == [1 / 40_001]
