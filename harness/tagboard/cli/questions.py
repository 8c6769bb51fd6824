"""`tagboard questions`."""

from pathlib import Path

import click

from tagboard.schema.versions import RUNS, STANDARD, Task


@click.command("questions")
@click.option("--dataset", "-d", required=True, metavar="NAME")
@click.option("--task", type=click.Choice(["link", "node"], case_sensitive=False), required=True)
@click.option("--setting", default=STANDARD, show_default=True, metavar="NAME")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="A new folder.")
@click.option("--runs", type=click.IntRange(min=1), default=RUNS, show_default=True)
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Only the first N test queries.")
@click.option("--metrics", multiple=True, metavar="LIST", help="Such as auc,hits@20, which need far fewer queries.")
def command(
    dataset: str, task: Task, setting: str, out: Path, runs: int, sample: int | None, metrics: tuple[str, ...]
) -> None:
    """Write each run's graphs, supervision and queries as Parquet, for a model that runs elsewhere."""
    from tagboard.prediction.questions import write_questions
    from tagboard.progress import inert
    from tagboard.runner.request import Request, metric_names
    from tagboard.settings import find_setting
    from tagboard.settings.benchmark import Benchmark, Source

    request = Request([], runs=runs, metrics=metric_names(metrics))
    benchmark = Benchmark(Source(dataset), find_setting(task, setting), sample)
    request.name_unused_metrics([benchmark])
    write_questions(benchmark, runs, request.metrics_of(benchmark), out)
    click.echo(inert(f"Wrote the questions to {out}. {out / 'README.md'} says how to answer them."))
