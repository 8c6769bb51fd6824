"""Moves results between folders: from a scoring job to its artifact, and from there to the leaderboard."""

from pathlib import Path

from tagboard.files import write_atomically
from tagboard.results.factsheets import Result, factsheet_path


def copy_result(result: Result, folder: Path) -> None:
    """Its place follows from its validated content, not from where it lay."""
    sheet = result.sheet
    target = factsheet_path(folder, sheet.entry.name, sheet.dataset.name, sheet.task)
    remove_result(target)
    write_atomically(target.with_name(sheet.outcomes.file), result.path.with_name(sheet.outcomes.file).read_bytes())
    write_atomically(target, result.path.read_bytes())


def remove_result(factsheet: Path) -> None:
    for file in list(factsheet.parent.glob(f"{factsheet.stem}.*")):
        file.unlink()
    for folder in factsheet.parents[:2]:
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
