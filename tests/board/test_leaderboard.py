from dataclasses import replace

import pytest

from support.results import baselines, digest, result
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import Missing
from tagboard.errors import TagboardError

CORE = ("cora", "citeseer")
OWN_TEXT = {"graph": "gcn", "text": {"params": {"graph": False}}}
TEXT_HALF = {
    "modality": "text",
    "ablation_of": "fused",
    "node": {"entry": "model.py:Model", "params": {"hidden": 64, "graph": False}},
}


def places(rows):
    return [(row.name, row.rank and row.rank.range) for row in rows]


@pytest.mark.parametrize("task", ["link", "node"])
def test_rows_go_by_mean_and_ties_show(task):
    skills = {"weak": 0.4, "twin": 0.8, "best": 0.8, "fair": 0.6}
    (board,) = Leaderboard(result(name, skill, task=task, like="x") for name, skill in skills.items()).boards
    assert places(board.rows) == [("best", "1–2"), ("twin", "1–2"), ("fair", "3"), ("weak", "4")]


def test_different_data_under_one_name_never_shares_a_table():
    boards = Leaderboard([result("a"), result("a", data="changed"), result("a", dataset="Citeseer")]).boards
    assert len({board.label.lower() for board in boards}) == 3


def test_results_that_name_one_split_but_hold_other_queries_are_refused():
    with pytest.raises(TagboardError, match=r"a/citeseer/node\.json and b/citeseer/node\.json"):
        Leaderboard([result("a", 0.9), result("b", queries=200)])


def test_an_entry_without_the_headline_metric_has_no_rank():
    (board,) = Leaderboard([result("a", 0.9, task="link", metrics=["auc"]), result("b", 0.2, task="link")]).boards
    assert places(board.rows) == [("b", "1"), ("a", None)]
    assert board.rows[1].contestant.measures["ssp"] == Missing("left out by --metrics")


@pytest.mark.parametrize(("change", "arrives"), [({}, True), ({"version": "2"}, False), ({"data": "changed"}, False)])
def test_a_transfer_arrives_only_for_the_same_entry_and_data(change, arrives):
    source = result("a", dataset="cora", transfer={"citeseer": 0.5})
    found = Leaderboard([source, result("a", **change)]).boards[1].rows[0].contestant.measures["cmt"]
    assert getattr(found, "value", None) == (source.sheet.transfer["citeseer"].mean if arrives else None)


def test_each_setting_has_its_boards_and_suites_and_a_sample_enters_none():
    cases = [("link", "standard"), ("link", "new-nodes"), ("node", "20-shot"), ("node", "5-shot")]
    results = [result("a", dataset=name, task=task, setting=setting) for task, setting in cases for name in CORE]
    leaderboard = Leaderboard([*results, *(result("b", dataset=name, sample=50) for name in CORE)])
    assert [(suite.task, suite.setting) for suite in leaderboard.suites] == cases
    assert [board.metrics for board in leaderboard.boards if board.setting == "new-nodes"] == [["mrr", "recall@10"]] * 2
    leaderboard.narrow(["cora"], None, ["5-shot", "new-nodes"])
    assert [board.setting for board in leaderboard.boards] == ["new-nodes", "5-shot"]
    with pytest.raises(TagboardError, match=r"No results in '1-shot'\. There are some in 5-shot, new-nodes"):
        leaderboard.narrow([], None, ["1-shot"])


def test_a_suite_and_a_half_go_by_identity_and_not_by_the_folder():
    def scored(name, dataset, folder, code="code", **more):
        found = result(name, dataset=dataset, version=folder, **more)
        return replace(found, sheet=found.sheet.model_copy(update={"entry_code": digest(code)}))

    first = scored("a", "cora", "before")
    assert Leaderboard([first, scored("a", "citeseer", "a typo mended")]).suites
    assert not Leaderboard([first, scored("a", "citeseer", "before", "other code")]).suites

    whole = scored("fused", "cora", "before", modality="fusion", ablations=OWN_TEXT)
    for code, found in (("code", True), ("other code", False)):
        half = scored("fused-text-only", "cora", "a typo mended", code, **TEXT_HALF)
        (board,) = Leaderboard([whole, half, *baselines(dataset="cora")]).boards
        assert bool(board.by_name["fused"].fusion.verdict) == found
    assert board.by_name["fused-text-only"].description.startswith("One half of fused")


def test_a_suites_verdict_is_of_the_mean_gain_and_can_be_clear_where_no_datasets_is():
    results = [
        each
        for name in CORE
        for each in (result("fused", 0.712, dataset=name, modality="fusion", noise=0.1), *baselines(dataset=name))
    ]
    (suite,) = Leaderboard(results).suites
    fusion = suite.rows[0].fusion
    assert fusion.value == pytest.approx(sum(each.value for each in fusion.per_dataset) / 2)
    assert fusion.interval[0] > max(each.interval[0] for each in fusion.per_dataset)
    assert suite.best_without_lm.name == "gat"


@pytest.mark.parametrize("task", ["link", "node"])
def test_a_suite_holds_only_entries_with_all_its_datasets_and_five_runs(task):
    both = [
        result(name, skill, dataset=dataset, task=task, runs=runs)
        for name, skill, runs in (("good", 0.8, 5), ("poor", 0.5, 5), ("hasty", 0.9, 4))
        for dataset in ("cora", "citeseer")
    ]
    others = [
        result("half", 0.9, dataset="cora", task=task),
        result("edited", dataset="cora", task=task),
        result("edited", dataset="citeseer", task=task, version="2"),
    ]
    (suite,) = Leaderboard([*both, *others]).suites
    assert (suite.name, places(suite.rows)) == ("core", [("good", "1"), ("poor", "2")])
    assert suite.rows[0].mean == pytest.approx(
        sum(next(iter(each.sheet.scores.values())).mean for each in both[:2]) / 2
    )
    assert Leaderboard(others).suites == []
