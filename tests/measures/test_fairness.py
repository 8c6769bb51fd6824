import numpy as np
import pytest

from tagboard.measures.fairness import group_gaps

DEGREES = np.arange(120)


def test_gaps_on_paper():
    right = np.concatenate([np.tile([1.0, 0], 20), np.zeros(40), np.ones(40)])
    run = {"degree": DEGREES, "words": DEGREES[::-1], "accuracy": right}
    fairness = group_gaps([run, run], "accuracy", one_split=True)
    degree = fairness.attributes["degree"]
    assert (degree.groups["low"].size, degree.gap, fairness.attributes["words"].gap) == (40, 0.5, -0.5)
    assert degree.interval == pytest.approx((0.338, 0.662), abs=1e-3)  # 2.023 x sqrt(0.2564 / 40)
    assert fairness.gap == 0.5
    assert fairness.shuffled_gap == pytest.approx(0.089, abs=0.02)  # sqrt(2 / pi) x 0.5 x sqrt(2 / 40)
    assert group_gaps([run, run], "accuracy", one_split=False).attributes["degree"].groups["low"].size == 80


def test_own_groups_replace_the_proxies_and_small_ones_are_refused():
    groups = np.repeat(["x", "y", "z", ""], 30)
    run = {"degree": DEGREES, "words": DEGREES, "group": groups, "accuracy": np.repeat([0.5, 0.9, 0.2, 0], 30)}
    fairness = group_gaps([run], "accuracy", one_split=True)
    assert list(fairness.attributes) == ["group"]
    assert fairness.gap == pytest.approx(0.7)
    assert "'x' has 29 queries" in group_gaps([{name: run[name][1:] for name in run}], "accuracy", one_split=True)
