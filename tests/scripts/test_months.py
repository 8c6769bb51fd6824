import runpy
from pathlib import Path

from support.github import commit, git
from support.repositories import write_files
from tagboard.paths import PACKAGE


def test_a_month_outlasts_renames_and_a_change_of_format(tmp_path, monkeypatch):
    first_months = runpy.run_path(str(PACKAGE.parents[1] / "scripts/months.py"))["first_months"]
    git(tmp_path, "init")
    steps = {
        "2020-01-15T12:00:00Z": ({"a.md": "first\n" * 9, "b.html": "<p>second</p>"}, []),
        "2021-02-15T12:00:00Z": ({"moved.md": "first\n" * 9 + "edited"}, ["a.md", "b.html"]),
        "2022-04-01T00:30:00+02:00": ({"a.md": "another page", "b.md": "rewritten"}, []),
    }
    for date, (written, removed) in steps.items():
        monkeypatch.setenv("GIT_COMMITTER_DATE", date)
        write_files(tmp_path, written)
        for name in removed:
            (tmp_path / name).unlink()
        head = commit(tmp_path)
    assert first_months(tmp_path, head, ["*"]) == {Path("moved"): "2020-01", Path("b"): "2020-01", Path("a"): "2022-03"}
