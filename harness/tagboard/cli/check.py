import textwrap
from typing import TYPE_CHECKING

import click

from tagboard.cli import options

if TYPE_CHECKING:
    from tagboard.text.prompting.access import Access


@click.command("check")
@click.argument("entries", metavar="ENTRY...", nargs=-1, required=True)
@options.settings
@options.device
@options.sandbox
@options.access
def command(entries: tuple[str, ...], settings: tuple[str, ...], device: str, sandbox: bool, access: Access) -> None:
    """Run the conformance checks on a sample of the built-in graph.

    ENTRY is a name in submissions/, or a folder.
    """
    from tagboard.errors import TagboardError
    from tagboard.progress import inert
    from tagboard.runner.process.sandbox import ensure_sandbox
    from tagboard.runner.request import check_device
    from tagboard.submission.conformance import check_entry

    check_device(device)
    if sandbox:
        ensure_sandbox()
    colours = {"passed": "green", "failed": "red", "skipped": "yellow"}
    failures: dict[str, list[str]] = {}
    for entry in entries:
        click.secho(inert(entry), bold=True)
        for verdict in check_entry(entry, settings=settings, device=device, sandbox=sandbox, access=access):
            click.echo(f"  {click.style(f'{verdict.outcome:8}', fg=colours[verdict.outcome])}{verdict.label}")
            if verdict.detail:
                click.echo(textwrap.indent(inert(verdict.detail), " " * 10))
            if verdict.outcome == "failed":
                failures.setdefault(entry, []).append(verdict.label)
    if failures:
        raise TagboardError("; ".join(f"{entry} failed {', '.join(checks)}" for entry, checks in failures.items()))
