import numpy as np

from tagboard.board.ranks import ranks
from tagboard.metrics.significance import Difference, over_runs


def ranked(count, clear):
    """`clear` holds the (upper, lower) pairs that differ beyond doubt."""

    def difference(row, other):
        return Difference(other - row, 1e-6 if (min(row, other), max(row, other)) in clear else 1e6, 4)

    return [str(rank) for rank in ranks(count, difference)]


def test_a_rank_counts_the_entries_clearly_above():
    assert ranked(4, {(0, 2), (1, 2), (0, 3), (1, 3), (2, 3)}) == ["=1", "=1", "3", "4"]
    assert ranked(3, {(0, 2)}) == ["=1", "=1", "2"]
    assert ranked(1, set()) == ["1"]
    assert ranked(0, set()) == []


def test_a_noisy_entry_is_never_better_than_the_row_above():
    assert ranked(3, {(0, 1)}) == ["1", "=2", "=2"]


def test_among_equals_an_entry_is_seldom_said_to_be_beaten():
    draw, beaten = np.random.default_rng(0), []
    for _ in range(60):
        runs = draw.normal(size=(12, 5))
        runs = runs[np.argsort(-runs.mean(axis=1))]
        found = ranks(12, lambda row, other, runs=runs: over_runs((runs[row] - runs[other]).tolist()))
        beaten += [rank.place > 1 for rank in found]
    assert np.mean(beaten) < 0.075
