"""`tagboard score`."""

from pathlib import Path

import click


@click.command("score")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--name", required=True, help="The result's name in tables.")
@click.option("--title")
@click.option("--description")
@click.option("--modality", type=click.Choice(["structure", "gnn", "text", "fusion"]), default="gnn", show_default=True)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="results", show_default=True)
def command(folder: Path, out: Path, **described: str | None) -> None:
    """Score the answers in a folder that `tagboard questions` wrote.

    The factsheet is marked as self-run and unaudited. It is never published, a baseline or `best`.
    """
    from tagboard.board.summary import print_summary
    from tagboard.prediction.self_run import score_answers

    result = score_answers(folder, described, out)
    print_summary([result], [result.sheet.entry.name])
