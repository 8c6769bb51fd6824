"""No command destroys measurements that it does not supersede, and no stale one is passed off as current."""

import json
import os
from pathlib import Path

import pytest

from support.planted import MODEL, common_neighbours, communities, scorer, write_entry
from tagboard import TagboardError, evaluate
from tagboard.data import store
from tagboard.results import identity, ledger
from tagboard.results.factsheets import find_factsheets, read_result
from tagboard.results.standing import forget_entries, standing

QUICK = {"level": 1, "metrics": "auc"}
PATH = Path("results/mine/ledger/link.json")


@pytest.fixture(autouse=True)
def here(home, tmp_path, monkeypatch):
    if not store.stored("ledger"):
        store.save(communities("ledger", nodes=200))
    monkeypatch.chdir(tmp_path)
    write_entry(tmp_path / "submissions", table=f'params = {{ log = "{tmp_path / "log"}" }}', tasks=["link"])


def run(runs=3, entry="mine", out="results", **options):
    """How often it fitted."""
    Path("log").write_text("")
    evaluate(entry, "ledger", runs=runs, out=out, **QUICK | options)
    forget_entries()
    return Path("log").read_text().count("fit")


def edit(old, new, file="model.py"):
    path = Path("submissions/mine", file)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    forget_entries()


def kept_aside():
    return [
        read_result(path).sheet for folder in Path("results").glob(".replaced/*") for path in find_factsheets([folder])
    ]


def newer_code(monkeypatch):
    monkeypatch.setattr(identity, "scoring_code", lambda *given: "1" * 64)


def test_words_and_unread_files_cost_no_run_and_the_new_words_are_shown():
    run()
    edit("A test entry.", "Mended.", "submission.toml")
    edit("import numpy as np", "import numpy as np  # arrays")
    Path("submissions/mine/README.md").write_text("Hello")
    assert not standing(read_result(PATH).sheet).entry_changed
    assert run(runs=1) == 0
    sheet = read_result(PATH).sheet
    assert (len(sheet.runs), sheet.entry.description, kept_aside()) == (3, "Mended.", [])


def test_a_changed_entrys_runs_are_marked_and_then_kept_aside(capsys):
    run()
    before = read_result(PATH).sheet
    edit("self.weight * ", "-self.weight * ")
    assert standing(before).entry_changed
    assert run(runs=1) == 1
    assert kept_aside() == [before]
    assert "results/.replaced/" in capsys.readouterr().err


def test_a_notebook_model_replaces_nothing_without_keeping_it():
    run()
    for runs in (2, 1):
        evaluate(scorer(common_neighbours), "ledger", runs=runs, out="results", name="mine", **QUICK)
    assert sorted(len(sheet.runs) for sheet in kept_aside()) == [2, 3]


@pytest.mark.parametrize("damage", [lambda text: text[:300], lambda text: text.replace('_version": 2', '_version": 9')])
def test_what_cannot_be_read_is_kept_with_its_outcomes(damage):
    run(runs=1)
    PATH.write_text(damage(PATH.read_text()))
    before = {file.name: file.read_bytes() for file in PATH.parent.iterdir()}
    assert run(runs=1) == 1
    assert {file.name: file.read_bytes() for file in Path("results").glob(".replaced/*/mine/ledger/*")} == before


def test_an_edit_during_a_command_reaches_none_of_its_runs():
    run(out="undisturbed")
    source = Path("submissions/mine/model.py").absolute()
    flipped = MODEL.replace("self.weight * ", "-self.weight * ")
    edit('self.note("fit")', f'self.note("fit"); open({str(source)!r}, "w").write({flipped!r})')
    os.sched_setaffinity(0, [min(cores := os.sched_getaffinity(0))])  # so that the runs go one after another
    try:
        run()
    finally:
        os.sched_setaffinity(0, cores)
    sheet = read_result(PATH).sheet
    assert sheet.scores == read_result(Path("undisturbed/mine/ledger/link.json")).sheet.scores
    assert standing(sheet).entry_changed


def test_a_package_that_changes_under_a_run_fails_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "outside.py").write_text("VALUE = 1")
    change = f'open({str(tmp_path / "outside.py")!r}, "w").write("VALUE = 2")'
    edit('self.note("fit")', f"{change}\n\n    def unused(self):\n        import outside")
    with pytest.raises(TagboardError, match="changed while it was scored"):
        run(runs=1)


def test_one_repeated_run_confirms_a_result_by_older_code(monkeypatch):
    run()
    before = read_result(PATH).sheet
    assert not standing(before).older_code
    newer_code(monkeypatch)
    assert standing(before).older_code
    assert (run(), run()) == (1, 0)
    after = read_result(PATH).sheet
    assert (standing(after).older_code, after.scores, kept_aside()) == (False, before.scores, [])


def test_a_repeated_run_that_differs_has_all_runs_done_again(tmp_path, monkeypatch):
    edit("self.weight * ", f"float(open({str(tmp_path / 'sign')!r}).read()) * ")
    (tmp_path / "sign").write_text("1")
    run()
    (tmp_path / "sign").write_text("-1")
    newer_code(monkeypatch)
    assert run(runs=1) == 3
    assert max(read_result(PATH).sheet.scores["auc"].runs) < 0.5


def test_a_published_result_of_the_same_identity_and_code_is_reused(tmp_path, monkeypatch):
    run(runs=5, out="published")
    monkeypatch.setattr(ledger, "bundled", lambda relative: tmp_path / "published")
    assert run(runs=2) == 0
    assert len(read_result(PATH).finished) == 5
    assert run(runs=2, force=True) == 2
    newer_code(monkeypatch)
    assert run(runs=2, out="later") == 2


def test_two_entries_with_one_identity_are_scored_once(cli, tmp_path):
    write_entry(tmp_path / "submissions", "twin", table=f'params = {{ log = "{tmp_path / "log"}" }}', tasks=["link"])
    cli("run", "mine", "twin", "-d", "ledger", "--runs", 2, "--level", 1)
    assert Path("log").read_text().count("fit") == 2
    assert "2 files are valid" in cli("validate", "results").stdout


def test_a_folder_that_cannot_be_written_is_refused_before_any_fit():
    fits = []
    for model in ("mine", type("Model", (), {"fit": lambda *given: fits.append(1)})):
        with pytest.raises(TagboardError, match="cannot be written"):
            evaluate(model, "ledger", out="/proc/results", **QUICK)
    assert not fits and not Path("log").exists()


def test_a_device_is_recorded_only_if_it_was_there_and_was_used(monkeypatch):
    with pytest.raises(TagboardError, match="cuda:99"):
        run(device="cuda:99")
    monkeypatch.setattr("tagboard.runner.request.require_device", lambda device: None)
    assert (run(device="cuda"), run(device="cuda")) == (3, 0)
    sheet = read_result(PATH).sheet
    assert {sheet.provenance.device, *(each.device for each in sheet.runs)} == {"cpu"}
    assert "--device" not in sheet.provenance.command


def test_the_precision_of_training_is_recorded(monkeypatch):
    for precision in ("bfloat16", "float32"):
        monkeypatch.setenv("TAGBOARD_PRECISION", precision)
        evaluate("gcn", "ledger", params={"epochs": 2}, runs=1, out="results", **QUICK)
        sheet = json.loads(Path("results/gcn@epochs=2/ledger/link.json").read_text())
        assert sheet["runs"][0]["training_precision"] == precision
    assert len(kept_aside()) == 1
