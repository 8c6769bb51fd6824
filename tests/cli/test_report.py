import json

from support.results import baselines, result, save
from tagboard.board.leaderboard import read_results
from tagboard.paths import bundled


def test_folders_merge_and_the_later_one_wins(cli, tmp_path):
    save([result("a", 0.9), result("b", 0.6), result("a", dataset="cora")], tmp_path / "theirs")
    save([result("a", 0.3, title="Δ")], tmp_path / "ours")
    printed = cli("report", "theirs", "ours", "-d", "citeseer", "--format", "json").stdout
    (board,) = json.loads(printed)["boards"]
    assert [(row["rank"], row["title"]) for row in board["rows"]] == [(1, "B"), (2, "Δ")]


def test_settings_are_chosen_and_named_and_a_suite_has_verdicts(cli, tmp_path):
    cases = [
        {"dataset": name, "setting": setting} for name in ("cora", "citeseer") for setting in ("standard", "5-shot")
    ]
    save(
        [each for case in cases for each in (result("a", 0.9, modality="fusion", **case), *baselines(**case))], tmp_path
    )
    for options, settings in (([], ["standard", "5-shot"]), (["--setting", "5-shot"], ["5-shot"])):
        printed = json.loads(cli("report", ".", "--format", "json", *options).stdout)
        assert [suite["setting"] for suite in printed["suites"]] == settings
        assert {board["setting"] for board in printed["boards"]} == set(settings)
    fusion = printed["suites"][0]["rows"][0]["fusion"]
    assert (fusion["verdict"], fusion["verdicts"]) == ("gain", {"cora": "gain", "citeseer": "gain"})
    assert 0 < fusion["intervals"]["ssp"][0] < fusion["profile"]["ssp"] < fusion["intervals"]["ssp"][1]


def test_a_variants_commas_do_not_split_the_list_of_entries(cli, tmp_path):
    save([result("a@hidden=8,layers=2"), result("b"), result("c")], tmp_path)
    printed = cli("report", ".", "--entries", "a@hidden=8,layers=2,b", "--format", "json").stdout
    assert {row["entry"] for row in json.loads(printed)["boards"][0]["rows"]} == {"a@hidden=8,layers=2", "b"}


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
