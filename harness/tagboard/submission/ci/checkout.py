"""The repository that a step runs in."""

import subprocess
from pathlib import Path

from tagboard.errors import TagboardError
from tagboard.results.factsheets import Result, find_factsheets, read_result
from tagboard.schema.entries import MANIFEST
from tagboard.submission.new import SUBMISSIONS

PUBLISHED = Path("leaderboard/results")
RETIRED = Path("leaderboard/retired")
FINDINGS = Path("leaderboard/findings.md")


def git(*arguments: object) -> str:
    command = ["git", "--literal-pathspecs", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode:
        raise TagboardError(f"`git {' '.join(command[2:])}` failed: {done.stderr.strip()}")
    return done.stdout


def entry_names() -> list[str]:
    if not SUBMISSIONS.is_dir():
        raise TagboardError(f"There is no {SUBMISSIONS}/ here. Run this in the root of the repository.")
    return sorted(path.parent.name for path in SUBMISSIONS.glob(f"*/{MANIFEST}"))


def changed_since(commit: str) -> list[str]:
    """The entries that are new or changed. Those of a board's first push come with their results, and are neither."""
    try:
        git("rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}")
        git("rev-parse", "--verify", f"{commit}:{SUBMISSIONS}")
    except TagboardError:  # a first push follows forty zeros, and a forced one a commit that is gone
        return []
    paths = git("diff", "--name-only", "-z", "--no-renames", commit, "HEAD", "--", SUBMISSIONS).split("\0")
    touched = {path.split("/")[1] for path in paths if path}
    return [name for name in entry_names() if name in touched]


def results_in(folder: Path) -> list[Result]:
    return [read_result(path) for path in find_factsheets([folder])] if folder.is_dir() else []
