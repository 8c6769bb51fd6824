"""`tagboard cache`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import click

from tagboard.paths import cache_dir

_DEEPEST = 3  # of a cache folder below its section
SECTIONS = {
    "downloads": "datasets' source files",
    "models": "pretrained models",
    "texts": "clean and corrupted texts",
    "words": "word counts",
    "embeddings": "encoders' vectors",
    "token-states": "the input of encoders' last blocks",
    "prompts": "local language models' replies",
    "paid-prompts": "endpoints' replies; cleared only when named",
    "questions": "splits, negatives and probes",
    "requirements": "packages that entries require",
    "runs": "sandboxed runs' working files",
}


@click.group("cache", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Show the size of each cache."""
    if context.invoked_subcommand is None:
        sizes = {section: sum(map(_size, _own_folders(cache_dir(section)))) for section in SECTIONS}
        for section, holds in SECTIONS.items():
            click.echo(f"{section:<13}{_readable(sizes[section]):>10}  {holds}")
        click.echo(f"{'total':<13}{_readable(sum(sizes.values())):>10}  in {cache_dir()}")


@command.command("clear")
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)), metavar="[SECTION]...")
def clear(sections: tuple[str, ...]) -> None:
    """Delete these caches, or all but paid-prompts, while no run is going. Only what Tagboard put there goes."""
    freed = 0
    for section in map(cache_dir, sections or [each for each in SECTIONS if each != "paid-prompts"]):
        for folder in list(_own_folders(section)):
            freed += _size(folder)
            _delete(folder, section)
        if any(section.glob("*")):
            click.echo(f"Left what is not marked as Tagboard's in {section}", err=True)
    click.echo(f"Freed {_readable(freed)}.")


def _own_folders(parent: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    """A section may be a link to a folder that holds other things, so each of Tagboard's is known by its mark."""
    from tagboard.files import is_claimed

    for folder in parent.glob("*/"):
        if folder.is_symlink():
            continue
        if is_claimed(folder):
            yield folder
        elif depth > 1:
            yield from _own_folders(folder, depth - 1)


def _delete(folder: Path, section: Path) -> None:
    from tagboard.files import lock_of
    from tagboard.text.hub import FIRST_FETCHED

    shutil.rmtree(folder)
    lock_of(folder).unlink(missing_ok=True)
    if (pin := folder.with_name(FIRST_FETCHED)).is_file() and pin.read_bytes() == folder.name.encode():
        pin.unlink()
    while (folder := folder.parent) != section and not any(folder.iterdir()):
        folder.rmdir()


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file() and not file.is_symlink())


def _readable(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size)
