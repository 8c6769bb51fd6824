"""The repository that a step runs in."""

import subprocess
from pathlib import Path

from tagboard.errors import TagboardError
from tagboard.results.factsheets import Result, find_factsheets, read_result
from tagboard.schema.entries import MANIFEST
from tagboard.submission.new import SUBMISSIONS

PUBLISHED = Path("leaderboard/results")


def git(*arguments: object) -> str:
    command = ["git", "--literal-pathspecs", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode:
        raise TagboardError(f"`git {' '.join(command[2:])}` failed: {done.stderr.strip()}")
    return done.stdout


def entry_names() -> list[str]:
    """The latest change first, so that no old and slow entry keeps a new one waiting."""
    if not SUBMISSIONS.is_dir():
        raise TagboardError(f"There is no {SUBMISSIONS}/ here. Run this in the root of the repository.")
    names = {path.parent.name for path in SUBMISSIONS.glob(f"*/{MANIFEST}")}
    history = git("log", "--first-parent", "--name-only", "--format=", "--", SUBMISSIONS).split("\n")
    touched = [path.split("/")[1] for path in history if "/" in path]
    return [name for name in dict.fromkeys([*touched, *sorted(names)]) if name in names]


def results_in(folder: Path) -> list[Result]:
    return [read_result(path) for path in find_factsheets([folder])] if folder.is_dir() else []
