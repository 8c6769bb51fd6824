from pathlib import Path

import click


@click.command("compare")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option("-d", "--dataset", required=True, help="The dataset that both were scored on.")
@click.option("--task", type=click.Choice(["link", "node"]), help="Default: each task that both have.")
@click.option("--setting", help="Default: standard, if both have it.")
@click.option("--sample", type=click.IntRange(min=1), help="Compare on the board of this sample.")
@click.option(
    "--results",
    "folders",
    metavar="DIR",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Where the factsheets are; may be repeated. Default: the published ones and ./results.",
)
@click.option("--show", type=click.IntRange(min=0), default=10, show_default=True, help="Queries to list for each.")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write every query to a CSV or Parquet file."
)
def command(
    first: str,
    second: str,
    dataset: str,
    task: str | None,
    setting: str | None,
    sample: int | None,
    folders: tuple[Path, ...],
    show: int,
    out: Path | None,
) -> None:
    """Show where one entry beats another.

    Prints the paired difference, then by class, degree and text length, and the queries that one gets right and
    the other wrong. It reads results, and scores nothing.
    """
    from tagboard.board.comparison import difference_table, disagreement_tables
    from tagboard.board.exports import write_rows
    from tagboard.board.layout import as_text
    from tagboard.board.queries import on_data, only_board, query_rows, shared_boards
    from tagboard.data.store import load
    from tagboard.errors import TagboardError

    names = first, second = Path(first).name, Path(second).name
    if first == second:
        raise click.UsageError(f"Give two different entries, not {first} twice.")
    if out and out.suffix.lower() not in (".csv", ".parquet"):
        raise click.UsageError(f"--out takes a .csv or a .parquet file, not {out.name}.")
    boards = shared_boards(names, dataset, task, setting, sample, folders)
    try:
        data = load(dataset)
        boards = on_data(boards, data)
    except TagboardError as error:
        click.echo("\n".join(as_text(difference_table(board, *names)) for board in boards))
        raise TagboardError(f"The queries cannot be listed without their dataset. {error}") from error
    for board in [only_board(boards)] if out else boards:
        rows = query_rows(board, names, data)
        tables = [difference_table(board, *names, data.class_names), *disagreement_tables(board, names, rows, show)]
        click.echo("\n".join(map(as_text, tables)))
        if out:
            write_rows(rows, out)
            click.echo(f"Wrote {len(rows):,} queries to {out}.")
