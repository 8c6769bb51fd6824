"""`tagboard cache`."""

import shutil
from pathlib import Path

import click

from tagboard.paths import cache_dir

# Only these are ever deleted: TAGBOARD_HOME may be a folder with a `cache` of the user's own.
SECTIONS = {
    "downloads": "datasets' source files",
    "models": "pretrained models",
    "texts": "clean and corrupted texts",
    "words": "word counts",
    "embeddings": "encoders' vectors",
    "token-states": "the input of encoders' last blocks",
    "questions": "splits, negatives and probes",
    "requirements": "packages that entries require",
    "runs": "sandboxed runs' working files",
}


@click.group("cache", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Show the size of each cache."""
    if context.invoked_subcommand is None:
        sizes = {section: _size(cache_dir(section)) for section in SECTIONS}
        for section, holds in SECTIONS.items():
            click.echo(f"{section:<13}{_readable(sizes[section]):>10}  {holds}")
        click.echo(f"{'total':<13}{_readable(sum(sizes.values())):>10}  in {cache_dir()}")


@command.command("clear")
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)), metavar="[SECTION]...")
def clear(sections: tuple[str, ...]) -> None:
    """Delete these caches, or all, while no run is going. Datasets and results stay."""
    freed = 0
    for folder in map(cache_dir, sections or SECTIONS):
        freed += _size(folder)
        for item in folder.glob("*"):  # the folder stays: it may be a link to a larger disk
            if item.is_dir() and not item.is_symlink():
                shutil.rmtree(item)
            else:
                item.unlink()
    click.echo(f"Freed {_readable(freed)}.")


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file() and not file.is_symlink())


def _readable(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size)
