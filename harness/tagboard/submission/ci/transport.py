"""Moves results between folders: from a scoring job to its artifact, and from there to the leaderboard."""

from pathlib import Path

from tagboard.files import file_digest, write_atomically
from tagboard.results.factsheets import Result, files_of, path_of
from tagboard.submission.ci.checkout import PUBLISHED, RETIRED


def copy_result(result: Result, folder: Path) -> None:
    """Its place follows from its validated content, not from where it lay."""
    target, outcomes = path_of(result.sheet, folder), result.sheet.outcomes.file
    for earlier in files_of(target):
        earlier.unlink(missing_ok=True)
    write_atomically(target.with_name(outcomes), result.path.with_name(outcomes).read_bytes())
    write_atomically(target, result.path.read_bytes())


def retire(factsheet: Path) -> Path:
    """Takes a result off the board, readable or not, and returns the folder where it is kept."""
    folder = RETIRED / factsheet.parent.relative_to(PUBLISHED) / file_digest(factsheet)[:8]
    folder.mkdir(parents=True, exist_ok=True)
    for file in files_of(factsheet):
        file.move_into(folder)
    for parent in factsheet.parents[:2]:
        if not any(parent.iterdir()):
            parent.rmdir()
    return folder
