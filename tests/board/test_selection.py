import json

import pytest

from support.results import baselines, result
from tagboard.board.best import best_on_validation
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.report import report
from tagboard.errors import TagboardError
from tagboard.schema.entries import find_entry

SELF_RUN = {"provenance": {"self_run": True}}


def shown(*results):
    (board,) = Leaderboard(results).boards
    return board


def as_shipped(name, skill=0.7, **settings):
    """A result of the entry as it is now. Made-up code has scored it."""
    return result(skill=skill, **dict(find_entry(name).manifest), **settings)


@pytest.mark.parametrize("quick", [{"runs": 2}, {"level": 1}, {"metrics": ["accuracy"]}, {"runs": 2, "version": "2"}])
def test_the_fuller_result_wins_in_either_order(quick):
    full, hasty = result("a"), result("a", 0.3, **quick)
    assert shown(full, hasty).rows[0].sheet is shown(hasty, full).rows[0].sheet is full.sheet


def test_of_two_as_full_the_later_wins():
    later = result("a", 0.5, version="2")
    assert shown(result("a", 0.9), later).rows[0].sheet is later.sheet


def test_a_quick_run_changes_no_published_verdict():
    published = [result("theirs", 0.72, modality="fusion"), *baselines()]
    quick = [result("mine", 0.8, modality="fusion", runs=2), *baselines(runs=2)]
    before, after = (shown(*each).by_name["theirs"].fusion for each in (published, published + quick))
    assert (after.verdict, after.interval, after.runs) == (before.verdict, before.interval, 5)


def test_a_later_result_of_the_entry_as_it_is_now_replaces_a_fuller_one_of_another_version():
    old, now = result("gcn"), as_shipped("gcn", runs=2)
    assert shown(old, now).rows[0].sheet is now.sheet
    assert shown(as_shipped("gcn"), now).rows[0].contestant.runs == 5


def test_reports_mark_older_code_and_changed_entries():
    leaderboard = Leaderboard([as_shipped("gcn", 0.9), result("gat", 0.7), result("other", 0.5)])
    rows = json.loads(report(leaderboard, "json"))["boards"][0]["rows"]
    assert [row["marks"] for row in rows] == [["older code"], ["entry changed"], []]
    for form in ("table", "markdown", "latex"):
        assert "scored with older code" in report(leaderboard, form)
        assert "the entry has changed since" in report(leaderboard, form)


@pytest.mark.parametrize("task", ["link", "node"])
def test_a_sample_has_its_own_board_with_the_others_recomputed(task):
    others = [*baselines(task=task), result("larger", task=task, sample=80)]
    whole, sample, larger = Leaderboard([result("a", 0.9, task=task, modality="fusion", sample=50), *others]).boards
    assert ([len(board.rows) for board in (whole, sample, larger)], sample.sample) == ([3, 5, 4], 50)
    assert sample.by_name["gat"].sheet.scores == result("gat", 0.7, task=task, sample=50).sheet.scores
    assert sample.by_name["gat"].sheet.scores != whole.by_name["gat"].sheet.scores
    assert sample.by_name["gat"].sheet.robustness is None
    assert sample.by_name["a"].fusion.verdict == "gain"


def test_a_self_run_result_stands_beside_its_namesake_and_is_no_baseline():
    fused, outside = result("fused", 0.8, modality="fusion"), result("gat", 0.95, **SELF_RUN)
    board = shown(fused, *baselines(), outside)
    assert (board.rows[0].name, board.rows[0].marks) == ("gat-self-run", ["self-run"])
    assert (board.by_name["fused"].fusion.verdict, board.best_without_lm.name) == ("gain", "gat")
    gcn, _, sbert = baselines()
    assert "only a self-run" in shown(fused, gcn, sbert, outside).by_name["fused"].fusion.gains["ssp"].reason


def test_best_on_validation_takes_only_what_could_be_fitted_again_for_that_problem():
    unfit = [
        result("outside", 0.9, **SELF_RUN),
        result("notebook", 0.9, provenance={"in_process": True}),
        result("gcn", 0.9),
        result("sampled", 0.9, sample=50),
        result("peeks", 0.9, trains_on_validation=True),
        result("few", 0.9, setting="5-shot"),
        result("elsewhere", 0.9, dataset="cora"),
    ]
    # Noise sinks its test score, and leaves its validation score.
    best = result("a", 0.8, noise=5)
    assert best_on_validation([*unfit, result("b", 0.7), best], "citeseer", "node", "standard") is best


def test_without_a_result_or_a_validation_score_the_error_says_what_to_do():
    with pytest.raises(TagboardError, match="tagboard run --panel -d citeseer --task link"):
        best_on_validation([result("a")], "citeseer", "link", "standard")
    with pytest.raises(TagboardError, match=r"validation score to choose by\. Name an entry: a"):
        best_on_validation([result("a", setting="zero-shot")], "citeseer", "node", "zero-shot")
