import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from tagboard.metrics import significance
from tagboard.metrics.significance import Difference, over_runs, over_runs_and_queries, sign_of


def test_runs_on_different_splits_get_scipys_paired_t():
    ours, theirs = np.random.default_rng(0).random((2, 5))
    found, expected = over_runs(list(ours - theirs)), stats.ttest_rel(ours, theirs)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert found.p_value == pytest.approx(expected.pvalue)


def test_runs_on_one_split_worked_on_paper():
    # Query means 1, 1/2, 1/2, 0, so a = (1/6) / 4. Run means 3/4, 1/4, so b = (1/8) / 2.
    # Each residual is 1/4 in size, so e = (1/2) / 3 / 8. Then v = 1/24 + 1/16 - 1/48 = 1/12.
    found = over_runs_and_queries(np.array([[1.0, 1, 1, 0], [1, 0, 0, 0]]))
    assert (found.mean, found.variance) == pytest.approx((0.5, 1 / 12))
    assert found.freedom == pytest.approx((1 / 12) ** 2 / ((1 / 24) ** 2 / 3 + (1 / 16) ** 2))


def test_identical_runs_on_one_split_are_a_t_test_over_the_queries():
    differences = np.random.default_rng(1).integers(-1, 2, 200).astype(float)
    found = over_runs_and_queries(np.tile(differences, (5, 1)))
    assert found.interval == pytest.approx(tuple(stats.ttest_1samp(differences, 0).confidence_interval()))


def test_one_run_gives_no_interval():
    assert over_runs([0.3]) is None
    assert over_runs_and_queries(np.ones((1, 50))) is None


def test_no_spread_is_no_error():
    for same in (over_runs([0.0] * 5), over_runs_and_queries(np.zeros((5, 50))), over_runs([1e-17] * 5)):
        assert (sign_of(same.interval), same.p_value) == (0, 1)
    for apart in (over_runs([0.5] * 5), over_runs_and_queries(np.ones((5, 50)))):
        assert (sign_of(apart.interval), apart.p_value) == (1, 0)


def called_different(one_split, own_taste, seed_effect, lead=0.0, trials=1000):
    """Two classifiers of equal skill. Each finds its own queries hard, and each seed is a little better or worse."""
    draw = np.random.default_rng(2)
    called = 0
    for _ in range(trials):
        splits = 1 if one_split else 5
        ease = draw.normal(1, 1, (splits, 300)) + draw.normal(0, own_taste, (2, splits, 300))
        ease = ease + draw.normal(0, seed_effect, (2, 5, 1))
        ease[0] += lead
        ours, theirs = (ease + draw.normal(0, 0.4, ease.shape) > 0).astype(float)
        found = over_runs_and_queries(ours - theirs) if one_split else over_runs(list((ours - theirs).mean(axis=1)))
        called += sign_of(found.interval) != 0
    return called / trials


@pytest.mark.parametrize("one_split", [True, False])
@pytest.mark.parametrize(("own_taste", "seed_effect"), [(0.5, 0), (0.5, 0.1), (0, 0.2)])
def test_about_five_percent_of_equal_models_are_called_different(one_split, own_taste, seed_effect):
    assert 0.025 <= called_different(one_split, own_taste, seed_effect) <= 0.075


@pytest.mark.parametrize("one_split", [True, False])
def test_a_real_lead_is_found(one_split):
    assert called_different(one_split, 0.3, 0.02, lead=0.3, trials=100) > 0.9


def test_the_variance_is_never_below_that_of_one_disagreement_in_a_hundred():
    assert significance.floored(over_runs_and_queries(np.zeros((5, 400))), 400).variance == 0.01 / 400
    assert significance.floored(Difference(0.1, 0.3, 4), 400) == Difference(0.1, 0.3, 4)


def test_macro_f1s_shares_give_its_value_and_the_jackknifes_error():
    draw = np.random.default_rng(4)
    labels = draw.choice(3, 200, p=[0.6, 0.25, 0.15])
    predicted = np.where(draw.random(200) < 0.7, labels, draw.choice(3, 200))
    shares = significance.macro_f1_shares(labels, predicted)
    without = [f1_score(np.delete(labels, row), np.delete(predicted, row), average="macro") for row in range(200)]
    assert shares.mean() == pytest.approx(f1_score(labels, predicted, average="macro"))
    assert shares.var() / 200 == pytest.approx(199 * np.var(without), rel=0.06)


def test_holm_steps_down_and_stops_at_the_first_failure():
    # The thresholds are 0.0125, 0.0167, 0.025 and 0.05.
    assert significance.holm([0.03, 0.01, 0.04, 0.016]) == [False, True, False, True]
    assert significance.holm([0.024, 0.049]) == [True, True]
    assert significance.holm([]) == []


def test_averaging_two_means_is_welchs_test():
    draw = np.random.default_rng(3)
    first, second = draw.normal(1, 1, 5), draw.normal(1, 3, 8)
    found = significance.averaged([over_runs(list(first)), over_runs(list(second))])
    expected = stats.ttest_ind(first, -second, equal_var=False)
    assert (found.freedom, found.p_value) == pytest.approx((expected.df, expected.pvalue))
    assert significance.averaged([Difference(1, 0, 4), Difference(3, 0, 4)]).interval == (2, 2)


def test_the_interval_of_a_variance():
    # The 2.5% and 97.5% points of chi-squared with four degrees of freedom.
    assert significance.variance_interval(1, 5) == pytest.approx((4 / 11.143, 4 / 0.4844), rel=1e-3)


def test_independent_intervals_add_in_quadrature_side_by_side():
    assert significance.weighted_sum_interval([(1, 10, (7, 15)), (-1, 20, (8, 24))]) == (-10 - 5, -10 + 13)
