"""Results -> static site. The same results give the same bytes."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tagboard.board.leaderboard import Leaderboard
from tagboard.errors import TagboardError
from tagboard.results.factsheets import Result
from tagboard.schema.base import Link
from tagboard.site.downloads import open_graphs
from tagboard.site.output import write_site
from tagboard.site.pages import render_site


def build_site(results: Sequence[Result], out: Path, repository: str | None = None, url: str | None = None) -> None:
    """`repository` is the project's address on GitHub, and `url` the one that the site will be served at."""
    write_site(render_site(Leaderboard(results), _address(repository), _address(url), open_graphs()), out)


def _address(given: str | None) -> str | None:
    try:
        return TypeAdapter(Link).validate_python(given).rstrip("/") if given else None
    except ValidationError as error:
        raise TagboardError(f"{given!r} will not do as a link: give an http or https address.") from error
