from pathlib import Path

import click


@click.command("report")
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "markdown", "csv", "json", "latex"], case_sensitive=False),
    default="table",
    show_default=True,
)
@click.option("-d", "--dataset", "datasets", multiple=True, help="Only this dataset; may be repeated.")
@click.option("--task", type=click.Choice(["link", "node"]), help="Only this task.")
def command(folders: tuple[Path, ...], form: str, datasets: tuple[str, ...], task: str | None) -> None:
    """Print ranks, gains and profiles.

    Reads the factsheets in each DIR; a later folder's replace an earlier one's. With no DIR, reads
    ./results beside the published results.
    """
    from tagboard.board.leaderboard import Leaderboard, read_results
    from tagboard.board.report import report
    from tagboard.errors import TagboardError

    leaderboard = Leaderboard(read_results(folders))
    if not leaderboard.boards:
        where = ", ".join(map(str, folders)) or "./results"
        raise TagboardError(f"No factsheets in {where}. `tagboard run ENTRY` writes some.")
    leaderboard.narrow(datasets, task)
    text = report(leaderboard, form)
    # A file is UTF-8 whatever the locale.
    click.echo(text if form == "table" else text.encode(), nl=False)
