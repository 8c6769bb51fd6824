"""Publishing loses no measurement."""

import shutil
from pathlib import Path

import pytest

from support.github import commit, git
from support.planted import write_entry
from tagboard.board.leaderboard import Leaderboard
from tagboard.errors import TagboardError
from tagboard.results.factsheets import files_of
from tagboard.submission.ci.checkout import FINDINGS, PUBLISHED, RETIRED, results_in
from tagboard.submission.ci.publish import publish

pytestmark = pytest.mark.usefixtures("board")
ARTIFACT, MINE = Path("../artifact"), Path("submissions/mine")


def published():
    """Publishes the artifact, and returns what is on the board and what is kept aside."""
    git(".", "add", "--all")
    git(".", "commit", "--allow-empty", "--message", "Merge")
    publish(ARTIFACT, push=False)
    assert git(".", "status", "--porcelain") == ""
    return [[each.sheet for each in results_in(folder)] for folder in (PUBLISHED, RETIRED)]


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_a_mended_description_is_shown_and_costs_no_result(scored):
    sheet = scored().sheet
    edit(MINE / "submission.toml", "A test entry", "A mended entry")
    mended = sheet.entry.model_copy(update={"description": "A mended entry."})
    assert published() == [[sheet.model_copy(update={"entry": mended})], []]


def test_a_changed_entrys_results_stay_until_replaced_and_are_then_kept_aside(scored):
    old, elsewhere = scored().sheet, scored(dataset="pubmed").sheet
    edit(MINE / "model.py", "weight=1.0", "weight=2.0")
    assert published() == [[old, elsewhere], []]
    new = scored(out=ARTIFACT, level=1).sheet
    assert published() == [[new, elsewhere], [old]]
    assert "leaderboard/retired/mine/citeseer" in git(".", "log", "-1")


def test_the_fuller_result_of_one_entry_wins(scored):
    held = scored(level=2).sheet
    scored(out=ARTIFACT, level=2, runs=3)
    assert published() == [[held], []]
    fuller = scored(out=ARTIFACT, level=3).sheet
    assert published() == [[fuller], []]
    neither = scored(out=ARTIFACT, level=1, runs=6).sheet
    assert published() == [[neither], [fuller]]


def test_the_findings_follow_the_results(scored):
    scored(out=ARTIFACT)
    published()
    assert "cover 1 graph (citeseer) in the setting standard." in FINDINGS.read_text()
    scored(out=ARTIFACT, setting="5-shot")
    published()
    assert "in the settings standard and 5-shot." in FINDINGS.read_text()


def test_one_setting_replaces_no_other(scored):
    few = scored(setting="5-shot").sheet
    scored(level=1)
    standard = scored(out=ARTIFACT).sheet
    assert published() == [[few, standard], []]


def test_an_unreadable_factsheet_is_kept_and_holds_nothing_back(scored):
    for dataset in ("cora", "citeseer"):
        scored(dataset=dataset).path.write_text('{"schema_version": 99}')
    new = scored(out=ARTIFACT)
    commit(".")
    publish(ARTIFACT, push=False)
    assert results_in(PUBLISHED / "mine/citeseer")[0].sheet == new.sheet
    assert f"Left {FINDINGS} as it was" in git(".", "log", "-1")
    (kept,) = RETIRED.rglob("node.json")
    assert (kept.read_text(), len(files_of(kept))) == ('{"schema_version": 99}', 2)


def test_a_withdrawn_half_leaves_the_board_and_its_whole_stays(scored):
    halves = '[ablations]\ngraph = "mine"\ntext = "sbert"\n[encoders.text]\nmodel = "a/b"\n'
    write_entry(MINE.parent, "whole", modality="fusion", top=halves)
    half, whole = scored().sheet, scored("whole").sheet
    shutil.rmtree(MINE)
    assert published() == [[whole], [half]]
    assert [row.name for row in Leaderboard(results_in(PUBLISHED)).boards[0].rows] == ["whole"]


def test_a_broken_manifest_is_no_withdrawal(scored):
    sheet = scored().sheet
    edit(MINE / "submission.toml", "title", "tilte")
    assert published() == [[sheet], []]


def test_two_runs_that_publish_the_same_result_at_once_lose_nothing(scored, tmp_path):
    git(tmp_path, "clone", "origin", "other")
    theirs = scored(out=tmp_path / "other" / PUBLISHED, skill=0.5).sheet
    commit(tmp_path / "other")
    git(tmp_path / "other", "push")
    scored(out=ARTIFACT, level=1)
    ours = scored(out=ARTIFACT, dataset="cora").sheet
    publish(ARTIFACT, push=True)
    git(tmp_path / "other", "pull")
    assert [each.sheet for each in results_in(tmp_path / "other" / PUBLISHED)] == [theirs, ours]


def test_a_protected_branch_is_explained(scored, tmp_path):
    rule = tmp_path / "origin/hooks/pre-receive"
    rule.write_text("#!/bin/sh\nexit 1\n")
    rule.chmod(0o755)
    scored(out=ARTIFACT)
    with pytest.raises(TagboardError, match="needs a deploy key"):
        publish(ARTIFACT, push=True)
