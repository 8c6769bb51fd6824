import re

from support.results import baselines, crowd, result
from tagboard.board.summary import preview_markdown, print_summary


def test_the_summary_gives_score_verdict_baseline_and_profile(capsys):
    fused = result("fused", 0.8, modality="fusion")
    print_summary([fused, *baselines()], ["fused"])
    text = capsys.readouterr().out
    assert re.search(rf"> +1 +1 +fused +{100 * fused.sheet.scores['accuracy'].mean:.1f} ± .* gain +gat\n", text)
    assert "Fusion helped" in text
    assert re.findall(r"^  ([A-Z]+) ", text, re.MULTILINE) == ["SSP", "MCR", "FR", "CMF", "GTCE", "FOR"]
    assert "No CMT: no run on another dataset" in text
    assert "gat on citeseer" not in text
    assert "\x1b" not in text


def test_a_quick_run_says_what_it_cannot_tell(capsys):
    print_summary([result("fused", 0.9, modality="fusion", runs=1, level=1), *baselines()], ["fused"])
    text = capsys.readouterr().out
    assert "One run gives no verdict." in text
    assert "No MCR, FR: it is taken at level 2" in text


def test_without_the_headline_the_other_metrics_show(capsys):
    only_auc = result("a", task="link", metrics=["auc"], level=1)
    print_summary([only_auc], ["a"])
    assert f"{100 * only_auc.sheet.scores['auc'].mean:.1f} ±" in capsys.readouterr().out


def test_no_results_print_nothing(capsys):
    print_summary([], ["a"])
    assert capsys.readouterr().out == ""


def test_the_preview_shows_the_entry_among_its_neighbours_and_the_leaders():
    published = crowd(20, datasets=["cora", "citeseer"], tasks=["node"])
    text = preview_markdown([*published, result("new", 0.1)], ["new"])
    assert "new would rank 21 of 21." in text
    assert len(re.findall(r"^\| \**\d+\** \|", text, re.MULTILINE)) == 3 + 2
    assert "| **21** | **21** | **new** |" in text
    assert "on cora" not in text
    assert preview_markdown(published, ["new"]) == ""
