import gc
from pathlib import Path

import click


@click.command("site")
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="site",
    show_default=True,
    help="Where the site goes. Other files there are left alone.",
)
@click.option("--repository", metavar="URL", help="The project on GitHub, for links to entries' code and the manual.")
@click.option("--url", metavar="URL", help="Where the site will be served, for badges and the citation.")
def command(folders: tuple[Path, ...], out: Path, repository: str | None, url: str | None) -> None:
    """Build the static site.

    Reads the factsheets in each DIR; a later folder's replace an earlier one's. With no DIR, reads
    ./results beside the published results.
    """
    from tagboard.board.leaderboard import read_results
    from tagboard.board.wording import counted
    from tagboard.progress import say
    from tagboard.site.build import build_site

    gc.disable()  # nearly everything lives to the end, and collecting takes a fifth of the time
    results = read_results(folders)
    build_site(results, out, repository, url)
    say(f"Built the site from {counted(len(results), 'factsheet')}: {(out / 'index.html').resolve().as_uri()}")
