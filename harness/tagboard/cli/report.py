from pathlib import Path

import click


@click.command("report")
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "markdown", "csv", "json", "latex", "findings"], case_sensitive=False),
    default="table",
    show_default=True,
    help="findings is a page of Markdown on where language models and edges help.",
)
@click.option("-d", "--dataset", "datasets", multiple=True, help="Only this dataset; may be repeated.")
@click.option("--task", type=click.Choice(["link", "node"]), help="Only this task.")
@click.option("--setting", "settings", multiple=True, help="Only this setting; may be repeated. Default: all.")
@click.option("--entries", metavar="A,B", multiple=True, help="Only these entries, as a table for a paper.")
@click.option(
    "--columns",
    metavar="A,B",
    multiple=True,
    help="That table's columns: score, any metric or measure, rank, validation, gain, verdict, runs, time, cached, "
    "inference, memory, parameters.",
)
def command(
    folders: tuple[Path, ...],
    form: str,
    datasets: tuple[str, ...],
    task: str | None,
    settings: tuple[str, ...],
    entries: tuple[str, ...],
    columns: tuple[str, ...],
) -> None:
    """Print ranks, gains and profiles.

    Reads the factsheets in each DIR. With no DIR, reads ./results beside the published results.
    """
    from tagboard.board.leaderboard import open_leaderboard
    from tagboard.board.report import report

    if columns and form in ("csv", "json", "findings"):
        raise click.UsageError(f"--format {form} has fixed columns. Leave --columns out, or ask for a table.")
    if entries and form == "findings":
        raise click.UsageError("Findings are made from all the entries. Leave --entries out, or name their folders.")
    leaderboard = open_leaderboard(folders)
    leaderboard.narrow(datasets, task, [setting.lower() for setting in settings])
    text = report(leaderboard, form, _names(entries), [column.lower() for column in _names(columns)])
    # A file is UTF-8 whatever the locale.
    click.echo(text if form == "table" else text.encode(), nl=False)


def _names(lists: tuple[str, ...]) -> list[str]:
    """A variant's name holds commas of its own: `gcn@hidden=64,layers=3`."""
    names: list[str] = []
    for part in ",".join(lists).replace(",", " ").split():
        if names and "=" in part and "@" not in part:
            names[-1] += f",{part}"
        else:
            names.append(part)
    return names
