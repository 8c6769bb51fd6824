"""The `tagboard` command. Each subcommand is `command` in its own module, imported only when it is used."""

import errno
import sys
from importlib import import_module
from typing import Any

import click

from tagboard import __version__
from tagboard.errors import TagboardError

COMMANDS = {
    "demo": "Score a few entries on the built-in graph and build the site.",
    "run": "Score entries and write their factsheets.",
    "report": "Print ranks, gains and profiles.",
    "compare": "Show where one entry beats another.",
    "predict": "Label nodes, or suggest links, with an entry.",
    "questions": "Write a benchmark's queries for another program.",
    "score": "Score the answers that another program wrote.",
    "site": "Build the static site.",
    "new": "Write a working entry to start from.",
    "check": "Run the conformance checks on an entry.",
    "tune": "Search an entry's grid on validation data.",
    "validate": "Check manifests and factsheets.",
    "data": "List, import, describe, verify and export datasets.",
    "cache": "Show or clear the caches.",
    "ci": "The steps of the GitHub workflows.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"tagboard.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        if sys.platform == "win32":
            raise click.ClickException("Tagboard needs Linux or macOS. On Windows, install and run it in WSL.")
        try:
            return super().invoke(ctx)
        except (TagboardError, OSError) as error:
            from tagboard.progress import inert

            number = getattr(error, "errno", None)
            if number == errno.EPIPE:
                raise
            advice = ". Free some space and run the command again." if number == errno.ENOSPC else ""
            raise click.ClickException(inert(f"{error}{advice}")) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tagboard")
def main() -> None:
    """The benchmark and leaderboard for text-attributed graphs."""
