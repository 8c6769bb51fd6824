"""Writes the month in which each node of `mathlib` or `mdn` appeared, so that users need no history.

python scripts/months.py mathlib PATH/TO/A/FULL/CLONE
"""

import subprocess
import textwrap
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

import click

from tagboard.data.catalog.repository_entry import MONTHS

# Until 2021, MDN's pages were HTML.
HISTORY = {"mathlib": ["Mathlib/*.lean"], "mdn": ["files/en-us/*index.md", "files/en-us/*index.html"]}


def first_months(clone: Path, commit: str, patterns: list[str]) -> dict[Path, str]:
    """By path without its suffix. A file keeps its month when it is renamed, or deleted and put back."""
    git = ["git", "-C", str(clone), "-c", "core.quotePath=false"]
    if subprocess.check_output([*git, "rev-parse", "--is-shallow-repository"], text=True).strip() == "true":
        raise click.ClickException(f"{clone} lacks its history. Get it with `git fetch --unshallow`.")
    options = ["--first-parent", "--reverse", "--find-renames", "-l0", "--name-status", "--diff-filter=AR"]
    log = subprocess.check_output([*git, "log", *options, "--format=%ct", commit, "--", *patterns], encoding="utf-8")
    months: dict[Path, str] = {}
    for line in filter(None, log.split("\n")):
        change, *names = line.split("\t")
        match [Path(name).with_suffix("") for name in names]:
            case []:
                month = f"{datetime.fromtimestamp(int(change), UTC):%Y-%m}"
            case [added]:
                months.setdefault(added, month)
            case [old, new]:
                months[new] = months.pop(old, month)
    return months


@click.command(help=__doc__)
@click.argument("dataset", type=click.Choice(list(HISTORY)))
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(dataset: str, clone: Path) -> None:
    source = import_module(f"tagboard.data.catalog.{dataset}")
    repository = source.ENTRIES[0].repository
    months = first_months(clone, repository.commit, HISTORY[dataset])
    listed = [months[Path(path).with_suffix("")] for path in source.node_paths(repository.read(clone))]
    (MONTHS / f"{dataset}.txt").write_text(textwrap.fill(" ".join(listed), 120, break_on_hyphens=False) + "\n")


if __name__ == "__main__":
    main()
