"""Against the tables of Hu and Cristea's fusion-aware evaluation paper."""

import pytest

from tagboard.metrics import equations
from tagboard.metrics.equations import AXES

# For GCN, GAT, SBERT and the hybrid: clean accuracy (Table 2), accuracies under corruption (Table 3), MCR (Table 4).
PAPER = {
    "cora": [
        (0.8472, [0.7993, 0.8074], 0.0438),
        (0.8517, [0.8085, 0.7974], 0.0488),
        (0.6993, [0.6539], 0.0454),
        (0.8583, [0.8354, 0.8074, 0.8579], 0.0247),
    ],
    "citeseer": [
        (0.7254, [0.4897, 0.5154], 0.2228),
        (0.7185, [0.6426, 0.6429], 0.0757),
        (0.7630, [0.7517], 0.0113),
        (0.7743, [0.7326, 0.7652, 0.7762], 0.0163),
    ],
    "wikics": [
        (0.8171, [0.8028, 0.7919], 0.0197),
        (0.8157, [0.7802, 0.7991], 0.0260),
        (0.6208, [0.6475], -0.0267),
        (0.8116, [0.8030, 0.7942, 0.8109], 0.0089),
    ],
    "pubmed": [
        (0.8099, [0.7749, 0.7651], 0.0399),
        (0.8240, [0.7952, 0.7684], 0.0422),
        (0.8280, [0.7190], 0.1090),
        (0.8567, [0.8463, 0.8445, 0.8576], 0.0072),
    ],
}


@pytest.mark.parametrize(("clean", "corrupted", "mcr"), [model for models in PAPER.values() for model in models])
def test_equation_3_gives_the_mcr_of_table_4(clean, corrupted, mcr):
    assert equations.mean_degradation(clean, corrupted) == pytest.approx(mcr, abs=1e-4)


@pytest.mark.parametrize(
    ("dataset", "gain"), [("cora", 0.0212), ("citeseer", 0.0640), ("wikics", -0.0108), ("pubmed", 0.0678)]
)
def test_equation_4_gives_the_gains_of_table_4(dataset, gain):
    gcn, gat, sbert, hybrid = (equations.mean_degradation(clean, corrupted) for clean, corrupted, _ in PAPER[dataset])
    assert equations.robustness_gain(hybrid, [gcn, gat], [sbert]) == pytest.approx(gain, abs=1e-4)


# The paper prints +0.0111 for Cora, which is the lead over GCN; its GAT is stronger.
@pytest.mark.parametrize(
    ("dataset", "gain"), [("cora", 0.0066), ("citeseer", 0.0113), ("wikics", -0.0055), ("pubmed", 0.0287)]
)
def test_equation_1_gives_the_gains_of_table_2(dataset, gain):
    *baselines, hybrid = (clean for clean, _, _ in PAPER[dataset])
    assert equations.gain_over_highest(hybrid, baselines) == pytest.approx(gain, abs=1e-9)


def test_equation_2_is_positive_only_below_every_baseline():
    assert equations.gain_under_lowest(1, [3, 5]) == 2
    assert equations.gain_under_lowest(4, [3, 5]) == -1


def test_equation_5_is_zero_at_the_cost_of_the_gnn():
    assert equations.overhead_ratio(2, 2) == 0
    assert equations.overhead_ratio(7, 2) == 2.5


def test_equation_6_turns_the_overhead_round_and_keeps_gaps():
    profile = equations.trade_off_profile({"ssp": 0.1, "fr": -0.2}, overhead=3)
    assert list(profile.values()) == [0.1, None, -0.2, None, None, None, -3]
    assert equations.trade_off_profile({}, overhead=None)["for"] is None


def test_equation_7_scales_each_axis_over_those_that_have_it():
    blank = dict.fromkeys(AXES)
    scaled = equations.normalised(
        [
            blank | {"ssp": -1, "fr": 0, "cmt": 5},
            blank | {"ssp": 0, "fr": 2e-6, "cmt": 5},
            blank | {"ssp": 3},
        ]
    )
    assert [each["ssp"] for each in scaled] == pytest.approx([0, 0.25, 1])
    assert [each["fr"] for each in scaled] == pytest.approx([0, 1, None])
    assert [each["cmt"] for each in scaled] == [0, 0, None]
