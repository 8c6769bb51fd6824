import numpy as np
import pytest

from tagboard.metrics.consistency import channel_agreement, probe_values


def test_tau_and_mass_on_paper():
    falls = np.array([[0.3, 0.2, 0.1], [0.1, 0.2, 0.3], [0.2, 0.3, -0.1], [1e-9, 0, -1e-9]]).T
    tau, mass = channel_agreement(falls, noise=1e-6)
    assert tau == pytest.approx([1, -1, 1 / 3, 0])
    assert mass == pytest.approx([0.6, 0.6, 0.6, 0])


def test_channels_count_by_their_mass_and_an_unmoved_probe_is_zero():
    taus, masses = np.array([[1.0, 0], [-1, 0]]), np.array([[3.0, 0], [1, 0]])
    assert probe_values(taus, masses).tolist() == [0.5, 0]


def test_shuffled_rankings_give_nothing():
    random = np.random.default_rng(0)
    agreeing = -np.sort(-random.random((3, 4000)), axis=0)
    assert channel_agreement(agreeing, 0)[0].mean() == 1
    assert abs(channel_agreement(random.permuted(agreeing, axis=0), 0)[0].mean()) < 0.03
