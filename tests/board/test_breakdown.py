import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.results import result
from tagboard.board.breakdown import breakdown
from tagboard.board.measures import Contestant


def frame(found):
    return pd.concat(pd.DataFrame(each.outcomes).assign(run=each.run.seed) for each in found.finished)


def test_each_attribute_divides_the_queries_and_agrees_with_pandas():
    first, second = result("a", 0.8), result("b", 0.6, runs=3)
    slices = breakdown(Contestant(first), Contestant(second), ["ant", "bee", "cat", "dog"])
    for attribute in ("class", "degree", "text length"):
        own = [each for each in slices if each.attribute == attribute]
        assert sum(each.queries for each in own) == 300
        whole = np.average([each.first for each in own], weights=[each.queries for each in own])
        assert whole == pytest.approx(np.mean(first.sheet.scores["accuracy"].runs[:3]))
    assert slices[1].group == "bee"
    assert slices[1].second == pytest.approx(frame(second).query("label == 1").accuracy.mean())


def test_on_different_splits_a_slice_gets_a_paired_t_over_the_runs():
    first, second = result("a", 0.8, task="link"), result("b", 0.6, task="link")
    lowest = breakdown(Contestant(first), Contestant(second))[0]
    limit = int(lowest.group.split("–")[1])
    means = [frame(each).query(f"degree <= {limit}").groupby("run").mrr_edge.mean() for each in (first, second)]
    assert lowest.attribute == "degree"
    assert lowest.difference.interval == pytest.approx(tuple(stats.ttest_rel(*means).confidence_interval()))
