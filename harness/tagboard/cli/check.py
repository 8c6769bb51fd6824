import textwrap

import click


@click.command("check")
@click.argument("entries", metavar="ENTRY...", nargs=-1, required=True)
@click.option("--device", default="cpu", show_default=True, help="cpu, cuda, cuda:N, mps or xpu.")
@click.option("--sandbox", is_flag=True, help="Run the entries without network or access to your files.")
def command(entries: tuple[str, ...], device: str, sandbox: bool) -> None:
    """Run the conformance checks on a sample of the built-in graph.

    ENTRY is a name in submissions/, or a folder.
    """
    from tagboard.errors import TagboardError
    from tagboard.progress import inert
    from tagboard.runner.plan import check_settings
    from tagboard.runner.process.sandbox import ensure_sandbox
    from tagboard.submission.conformance import check_entry

    check_settings(1, 1, device)
    if sandbox:
        ensure_sandbox()
    colours = {"passed": "green", "failed": "red", "skipped": "yellow"}
    failures: dict[str, list[str]] = {}
    for entry in entries:
        click.secho(inert(entry), bold=True)
        for verdict in check_entry(entry, device=device, sandbox=sandbox):
            click.echo(f"  {click.style(f'{verdict.outcome:8}', fg=colours[verdict.outcome])}{verdict.label}")
            if verdict.detail:
                click.echo(textwrap.indent(inert(verdict.detail), " " * 10))
            if verdict.outcome == "failed":
                failures.setdefault(entry, []).append(verdict.label)
    if failures:
        raise TagboardError("; ".join(f"{entry} failed {', '.join(checks)}" for entry, checks in failures.items()))
