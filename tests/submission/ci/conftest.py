import json
from dataclasses import replace
from pathlib import Path

import pytest

from support.github import commit, git
from support.planted import write_entry
from support.results import digest, result
from tagboard.data import lock
from tagboard.data.catalog import CATALOG
from tagboard.measures.measure import FinishedRun, Subject
from tagboard.results.entry_code import entry_code
from tagboard.results.factsheets import write_result
from tagboard.results.standing import forget_entries
from tagboard.schema.entries import find_entry


@pytest.fixture
def board(tmp_path, monkeypatch):
    """The working folder: a clone of `origin` with the entry `mine`, whose lock fits made-up results."""
    git(tmp_path, "init", "--bare", "--initial-branch", "main", "origin")
    git(tmp_path, "clone", "origin", "board")
    monkeypatch.chdir(tmp_path / "board")
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    monkeypatch.delenv("TAGBOARD_MIRROR", raising=False)
    monkeypatch.setattr(lock, "LOCK_FILE", tmp_path / "lock.json")
    lock.LOCK_FILE.write_text(json.dumps({name: {"digest": digest(name, "")} for name in CATALOG}))
    write_entry(Path("submissions"))
    commit(".")
    git(".", "push", "origin", "HEAD:main")
    return tmp_path / "board"


@pytest.fixture
def scored():
    """Writes a made-up, sandboxed result of an entry as it is now."""

    def scored(name="mine", out="leaderboard/results", task="node", **given):
        forget_entries()
        entry, made = find_entry(name), result("made-up", task=task, provenance={"sandboxed": True}, **given)
        code = entry_code(entry.folder, entry.manifest.table(task)).digest
        subject = replace(Subject.of(made.sheet), entry=entry.manifest, entry_code=code)
        runs = [FinishedRun(each.run.model_copy(update={"sandboxed": True}), each.outcomes) for each in made.finished]
        return write_result(Path(out), subject, runs)

    return scored
