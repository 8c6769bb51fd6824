from itertools import product

import pytest
from scipy import stats

from support.simulated_verdicts import BASELINES, DESIGNS, FALSE, verdict_rates
from tagboard.board.verdicts import Lead, dataset_interval, suite_interval, verdict_of
from tagboard.metrics.significance import Difference


def lead(mean, error, validation=None):
    return Lead(Difference(mean, error**2, 4), validation)


@pytest.mark.parametrize(
    ("interval", "expected"),
    [
        ((0.001, 0.005), "gain"),
        ((-0.02, -0.0001), "loss"),
        ((-0.02, 0), "no gain"),
        ((0, 0.0099), "no gain"),
        ((0, 0.01), "unclear"),
        ((-0.3, 0.3), "unclear"),
    ],
)
def test_the_first_row_that_fits_decides(interval, expected):
    assert verdict_of(interval) == expected


def test_on_a_dataset_each_bound_is_the_least_and_only_the_upper_is_adjusted():
    steady, noisy, weak = lead(2, 0.1), lead(3, 1), lead(9, 1)
    expected = (3 - stats.t.isf(0.025, 4), 2 + 0.1 * stats.t.isf(0.025 / 3, 4))
    assert dataset_interval([steady, noisy, weak]) == pytest.approx(expected)


# Two datasets with the same error and four degrees of freedom each: their mean has eight, and half the variance.
LOW, HIGH = stats.t.isf(0.025, 8) / 2**0.5, stats.t.isf(0.025 / 2, 8) / 2**0.5


def test_a_suites_lower_bound_is_the_lesser_of_two():
    assert suite_interval([[lead(2, 0.1), lead(3, 1)]] * 2)[0] == pytest.approx(3 - LOW)
    # The noisy one sets each dataset's own bound, 3.7 - 2.78, but averaging lifts it above the steady one's.
    assert suite_interval([[lead(1.5, 0.1), lead(3.7, 1)]] * 2)[0] == pytest.approx(1.5 - 0.1 * LOW)


def test_a_suites_upper_bound_is_against_what_validation_picks():
    datasets = [[lead(1, 1, 0.5), lead(4, 1, 0.6)], [lead(2, 1, 0.6), lead(6, 1, 0.5)]]
    assert suite_interval(datasets)[1] == pytest.approx((4 + 2) / 2 + HIGH)


def test_without_validation_it_is_against_one_baseline_on_all_datasets():
    datasets = [[lead(1, 1), lead(4, 1)], [lead(9, 1), lead(2, 1)]]
    assert suite_interval(datasets)[1] == pytest.approx((4 + 2) / 2 + HIGH)


@pytest.mark.parametrize("design", DESIGNS)
def test_each_false_verdict_comes_at_most_five_times_in_a_hundred(design):
    """A hundred suites can show only that their rate is not clearly above that. The script takes more."""
    for (gain, false), tied in product(FALSE.items(), (1, BASELINES)):
        alone, together = verdict_rates(design, gain, tied, suites=100)
        for verdict in false:
            assert alone[verdict] <= 0.05, (verdict, tied)
            assert round(100 * together[verdict]) <= stats.binom.ppf(0.95, 100, 0.05), (verdict, tied)


def test_the_simulation_can_fail_and_a_real_gain_is_found():
    assert verdict_rates("rare disagreement", 0.01, 1, suites=40, floor=False)[0]["no gain"] > 0.05
    assert verdict_rates("standard nodes", 0.05, 1, suites=20)[1]["gain"] > 0.9
