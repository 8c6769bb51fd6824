import pytest

from support.results import result
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import Missing
from tagboard.errors import TagboardError


def places(rows):
    return [(row.name, row.rank and row.rank.range) for row in rows]


@pytest.mark.parametrize("task", ["link", "node"])
def test_rows_go_by_mean_and_ties_show(task):
    skills = {"weak": 0.4, "twin": 0.8, "best": 0.8, "fair": 0.6}
    (board,) = Leaderboard(result(name, skill, task=task, like="x") for name, skill in skills.items()).boards
    assert places(board.rows) == [("best", "1–2"), ("twin", "1–2"), ("fair", "3"), ("weak", "4")]


def test_a_later_result_replaces_an_earlier_one():
    later = result("a", 0.5, version="2")
    (board,) = Leaderboard([result("a", 0.9), later]).boards
    assert [row.sheet for row in board.rows] == [later.sheet]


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
