import numpy as np

from tagboard.board.ranks import ranks
from tagboard.metrics.significance import Difference, over_runs


def ranked(means, clear):
    """`clear` holds the (upper, lower) pairs that differ beyond doubt."""

    def difference(row, other):
        return Difference(other - row, 1e-6 if (min(row, other), max(row, other)) in clear else 1e6, 4)

    return [(rank.position, rank.range) for rank in ranks(means, difference)]


def test_the_range_runs_from_below_those_clearly_above_to_above_those_clearly_below():
    all_but_the_first_two = {(0, 2), (1, 2), (0, 3), (1, 3), (2, 3)}
    assert ranked([9, 8, 7, 6], all_but_the_first_two) == [(1, "1–2"), (2, "1–2"), (3, "3"), (4, "4")]
    assert ranked([9, 8, 7], {(0, 2)}) == [(1, "1–2"), (2, "1–3"), (3, "2–3")]
    assert ranked([9], set()) == [(1, "1")]
    assert ranked([], set()) == []


def test_a_noisy_entry_keeps_its_position_and_gets_a_wide_range():
    assert ranked([9, 8, 7], {(0, 1)}) == [(1, "1–2"), (2, "2–3"), (3, "1–3")]


def test_equal_means_share_a_position():
    assert ranked([9, 9, 7], set()) == [(1, "1–3"), (1, "1–3"), (3, "1–3")]


def test_a_test_on_fewer_runs_never_puts_the_position_outside_the_range():
    assert ranked([7, 9], {(0, 1)}) == [(2, "1–2"), (1, "1–2")]


def test_two_rows_never_contradict_each_other():
    # At p = 0.04 the pair (0, 1) passes Holm's last step for entry 0, which is far from entry 2, but not for entry 1.
    errors = {(0, 1): 1 / 3, (0, 2): 1e-3, (1, 2): 1e3}
    found = ranks([9, 8, 7], lambda a, b: Difference(b - a, errors[min(a, b), max(a, b)] ** 2, 4))
    assert [rank.range for rank in found] == ["1–2", "1–3", "2–3"]


def test_among_equals_an_entry_is_seldom_told_apart():
    draw, narrowed = np.random.default_rng(0), []
    for _ in range(60):
        runs = draw.normal(size=(12, 5))
        found = ranks(runs.mean(axis=1), lambda row, other, runs=runs: over_runs((runs[row] - runs[other]).tolist()))
        narrowed += [rank.range != "1–12" for rank in found]
    assert np.mean(narrowed) < 0.075
