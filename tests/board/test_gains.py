import numpy as np
import pytest
from scipy import stats

from support.results import baselines, result
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import Contestant, Missing
from tagboard.board.report import report

OWN_TEXT = {"graph": "gcn", "text": {"params": {"graph": False}}}


def fusion(*results):
    return Leaderboard(results).boards[-1].by_name["fused"].fusion


def fused(skill, **settings):
    return result("fused", skill, modality="fusion", **settings)


def text_half(skill, task="node", **settings):
    table = {"entry": "model.py:Model", "params": {"hidden": 64, "graph": False}}
    return result(
        "fused-text-only", skill, task=task, modality="text", ablation_of="fused", **{task: table}, **settings
    )


@pytest.mark.parametrize("task", ["link", "node"])
@pytest.mark.parametrize(("skill", "expected"), [(0.8, "gain"), (0.7, "unclear"), (0.6, "loss")])
def test_the_verdict_is_against_the_strongest_baseline(task, skill, expected):
    found = fusion(fused(skill, task=task), *baselines(task=task))
    assert (found.verdict, found.strongest) == (expected, "gat")
    assert found.profile["ssp"] == pytest.approx(skill - 0.7, abs=0.03)


@pytest.mark.parametrize("task", ["link", "node"])
def test_a_fusion_that_is_one_of_its_halves_gets_no_gain(task):
    half = text_half(0.9, task)
    found = fusion(fused(0.9, task=task, like="fused-text-only", ablations=OWN_TEXT), half, *baselines(task=task))
    assert (found.verdict, found.strongest, found.profile["ssp"]) == ("unclear", "fused-text-only", 0)
    # Two entries that never disagree have the least variance, 0.01 / n. Five link runs ask five times the queries.
    error = (0.01 / {"link": 1500, "node": 300}[task]) ** 0.5
    assert found.interval == pytest.approx((stats.t.ppf(0.025, 4) * error, stats.t.isf(0.025 / 4, 4) * error))
    # The reference baselines alone would have let it pass.
    assert fusion(fused(0.9, task=task), *baselines(task=task)).verdict == "gain"


def test_with_enough_queries_an_entry_that_adds_nothing_is_no_gain():
    found = fusion(fused(0.7, like="gat", queries=3000), *baselines(queries=3000))
    assert (found.verdict, found.value) == ("no gain", 0)


def test_halves_that_are_other_entries_are_named():
    assert fusion(fused(0.8), *baselines()).borrowed_halves == {"graph": "gcn", "text": "sbert"}
    assert fusion(fused(0.8, ablations=OWN_TEXT), *baselines()).borrowed_halves == {"graph": "gcn"}


def test_new_nodes_links_add_degree_and_cosine_to_the_baselines():
    where = {"task": "link", "setting": "new-nodes"}
    usual = [fused(0.8, **where), *baselines(**where), result("degree", 0.9, modality="structure", **where)]
    assert fusion(*usual).gains["ssp"] == Missing("its baseline minilm-cosine has no result on this data")
    found = fusion(*usual, result("minilm-cosine", 0.3, modality="text", **where))
    assert (found.verdict, found.strongest, len(found.baselines)) == ("loss", "degree", 5)


def test_a_baseline_that_cannot_serve_the_setting_is_left_out_and_named():
    unable = dict.fromkeys(["gcn", "gat", "sbert"], "it needs labelled nodes")
    cosine = result("minilm-cosine", 0.6, modality="text", setting="zero-shot")
    results = [fused(0.8, setting="zero-shot", left_out=unable), cosine]
    found = fusion(*results)
    assert (found.verdict, [each.name for each in found.baselines]) == ("gain", ["minilm-cosine"])
    assert "one side has no baseline" in found.gains["mcr"].reason
    assert "unable to serve this setting: gcn, gat, sbert." in report(Leaderboard(results), "table")
    alone = fusion(fused(0.8, setting="zero-shot", left_out=unable | {"minilm-cosine": "it cannot"}))
    assert (alone.verdict, alone.gains["ssp"]) == (None, Missing("none of its baselines can serve this setting"))


def test_the_floor_counts_a_query_that_several_splits_share_once():
    found = result("a", task="link", queries=100)
    for run, each in enumerate(found.finished):
        each.outcomes.update(source=np.arange(100).astype(str), target=np.where(np.arange(100) < 40, "all", str(run)))
    assert Contestant(found).distinct_queries == [100, 160, 220, 280, 340]


def test_the_overheads_interval_is_the_factsheets():
    own = fused(0.8, seconds=1)
    low, high = own.sheet.cost.overhead_interval
    assert fusion(own, *baselines()).gains["for"].interval == pytest.approx((-high, -low))


def test_each_axis_follows_its_equation():
    entries = [
        fused(0.8, loss=0.03, seconds=0.05),
        result("gcn", 0.66, loss=0.02),
        result("gat", 0.7, loss=0.04),
        result("sbert", 0.55, modality="text", loss=0.11),
    ]
    own, *others = (each.sheet for each in entries)
    profile = fusion(*entries).profile
    assert profile["mcr"] == pytest.approx((0.03 + 0.11) / 2 - 0.03, abs=0.003)
    assert profile["fr"] == min(each.reproducibility.variance for each in others) - own.reproducibility.variance
    assert profile["cmf"] == min(each.fairness.gap for each in others) - own.fairness.gap
    assert profile["gtce"] == own.consistency.gtce - max(each.consistency.gtce for each in others)
    assert profile["for"] == pytest.approx(-4)


def test_the_interval_of_the_robustness_gain_is_a_paired_t_over_runs():
    entries = [fused(0.8), *baselines()]
    own, gcn, gat, sbert = (np.array(each.sheet.robustness.mcr_runs) for each in entries)
    expected = stats.ttest_rel((gcn + gat) / 4 + sbert / 2, own).confidence_interval()
    assert fusion(*entries).gains["mcr"].interval == pytest.approx(tuple(expected))


def test_a_missing_baseline_leaves_the_gain_missing_with_the_reason():
    found = fusion(fused(0.9), *baselines()[:2])
    assert found.gains["ssp"] == Missing("its baseline sbert has no result on this data")
    assert (found.verdict, found.profile["ssp"], found.profile["for"]) == (None, None, 0)


def test_a_baseline_on_other_data_is_no_baseline():
    boards = Leaderboard([fused(0.9), *baselines(data="changed")]).boards
    (own,) = (board.by_name["fused"] for board in boards if "fused" in board.by_name)
    assert own.fusion.profile["ssp"] is None


def test_a_half_from_another_version_of_the_entry_is_no_baseline():
    half = text_half(0.5, version="old")
    found = fusion(fused(0.9, ablations=OWN_TEXT), half, *baselines())
    assert "another version" in found.gains["ssp"].reason
    assert found.verdict is None


def test_a_baseline_of_a_lower_level_gives_only_the_gains_that_it_can():
    found = fusion(fused(0.9), *baselines(level=1))
    assert found.verdict == "gain"
    assert "gcn has no MCR" in found.gains["mcr"].reason


def test_one_run_gives_a_gain_but_no_verdict():
    found = fusion(fused(0.9, runs=1), *baselines())
    assert (found.verdict, found.gains["ssp"].interval) == (None, None)
    assert found.profile["ssp"] > 0.1


def test_only_the_common_first_runs_are_paired():
    fewer = fusion(fused(0.8, task="link", runs=3), *baselines(task="link"))
    alike = fusion(fused(0.8, task="link", runs=3), *baselines(task="link", runs=3))
    for axis in ("ssp", "mcr", "fr"):
        assert fewer.gains[axis].value == pytest.approx(alike.gains[axis].value)
        assert fewer.gains[axis].interval == pytest.approx(alike.gains[axis].interval)


def test_transfer_is_gained_under_the_target_and_not_on_the_source():
    sources = [
        fused(0.8, dataset="cora", transfer={"citeseer": 0.6}),
        *baselines(dataset="cora", transfer={"citeseer": 0.4}),
    ]
    cora, citeseer = Leaderboard([*sources, fused(0.8), *baselines()]).boards
    assert citeseer.by_name["fused"].fusion.profile["cmt"] == pytest.approx(0.2, abs=0.01)
    assert "source" in cora.by_name["fused"].fusion.gains["cmt"].reason


def test_transfers_from_different_sources_are_not_compared():
    sources = [
        fused(0.8, dataset="arxiv-titles", transfer={"citeseer": 0.6}),
        *baselines(dataset="cora", transfer={"citeseer": 0.4}),
    ]
    citeseer = Leaderboard([*sources, fused(0.8), *baselines()]).boards[1]
    assert "no transfer from arxiv-titles" in citeseer.by_name["fused"].fusion.gains["cmt"].reason
