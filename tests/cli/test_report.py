import json

from support.results import result, save
from tagboard.board.leaderboard import read_results
from tagboard.paths import bundled


def test_folders_merge_and_the_later_one_wins(cli, tmp_path):
    save([result("a", 0.9), result("b", 0.6), result("a", dataset="cora")], tmp_path / "theirs")
    save([result("a", 0.3, title="Δ")], tmp_path / "ours")
    printed = cli("report", "theirs", "ours", "-d", "citeseer", "--format", "json").stdout
    (board,) = json.loads(printed)["boards"]
    assert [(row["rank"], row["title"]) for row in board["rows"]] == [(1, "B"), (2, "Δ")]


def test_with_no_folder_own_results_follow_the_published_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save([result("mine")], tmp_path / "results")
    *published, own = read_results()
    assert own.sheet.entry.name == "mine"
    assert {each.path for each in published} == set(bundled("leaderboard/results").glob("[!.]*/*/*.json"))


def test_nothing_to_report_is_an_error_that_names_the_fix(cli, tmp_path):
    assert "tagboard run" in cli("report", ".", status=1).stderr
    save([result("a")], tmp_path)
    assert "There are some on citeseer" in cli("report", ".", "-d", "cora", status=1).stderr
