"""`tagboard run`."""

from pathlib import Path
from typing import Any

import click

from tagboard.cli import options
from tagboard.runner.process.limits import GIB, Limits
from tagboard.schema.versions import RUNS


@click.command("run")
@click.argument("entries", metavar="[ENTRY]...", nargs=-1)
@click.option("--dataset", "-d", "datasets", multiple=True, metavar="NAME", help="May be repeated.")
@click.option("--suite", metavar="NAME", help="core (the default without -d), open, board, fusion or tag4lp.")
@options.task
@options.settings
@click.option("--panel", is_flag=True, help="Add the reference entries, and say whether a language model is worth it.")
@click.option("--set", "choices", multiple=True, metavar="KEY=V1,V2", help="Score each combination of parameters.")
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Ask only the first N test queries.")
@click.option(
    "--level",
    type=click.IntRange(1, 3),
    default=3,
    show_default=True,
    help="1: scores and transfer. 2: also robustness and reproducibility. 3: also consistency, fairness and overhead.",
)
@click.option("--runs", type=click.IntRange(min=1), default=RUNS, show_default=True, help="Run i uses seed i.")
@click.option("--transfer-to", multiple=True, metavar="NAME", help="Also ask the fitted model about this dataset.")
@click.option("--metrics", multiple=True, metavar="LIST", help="Such as auc,hits@20. Default: the usual ones.")
@click.option(
    "--out", type=click.Path(path_type=Path), default="results", show_default=True, help="The results folder."
)
@options.jobs
@click.option("--threads", type=click.IntRange(min=1), help="Per run. Default: one up to 50,000 nodes, else all cores.")
@options.device
@options.sandbox
@options.access
@click.option(
    "--audit", is_flag=True, help="Check one run of each result against a second process, as publishing does."
)
@click.option("--cluster", metavar="ADDRESS", help="The Dask scheduler to send runs to.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, 1e7, min_open=True),
    default=Limits.seconds,
    show_default=True,
    help="Seconds per run.",
)
@click.option(
    "--memory-limit",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=Limits.memory_bytes / GIB,
    show_default=True,
    help="GiB per run.",
)
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), help="Append what the entries print to it.")
@click.option("--dry-run", is_flag=True, help="Count the queries and the texts to encode, and run nothing.")
@click.option("--force", is_flag=True, help="Do the named entries' finished runs again.")
def command(
    metrics: tuple[str, ...],
    choices: tuple[str, ...],
    jobs: int | None,
    threads: int | None,
    cluster: str | None,
    time_limit: float,
    memory_limit: float,
    log: Path | None,
    dry_run: bool,
    **wishes: Any,
) -> None:
    """Score entries and write their factsheets.

    ENTRY is a name in submissions/ or a folder. The baselines that a fusion entry's gains need are scored too.
    Finished runs are not done again.
    """
    from tagboard.board.summary import print_conclusions, print_summary
    from tagboard.errors import TagboardError
    from tagboard.runner.estimate import describe_work
    from tagboard.runner.execute import Resources, execute
    from tagboard.runner.plan import plan
    from tagboard.runner.request import Request, metric_names
    from tagboard.schema.variants import parse_choices

    if not wishes["entries"] and (choices or not wishes["panel"]):
        raise click.UsageError("Name an entry to score" + (", for --set." if choices else ", or give --panel."))
    request = Request(metrics=metric_names(metrics), choices=parse_choices(choices), **wishes)
    assignments = plan(request)
    if dry_run:
        click.echo("\n".join(describe_work(assignments, request.device)))
        return
    if log:
        log.touch()  # a path that cannot be written fails here, not in every run
    limits = Limits(seconds=time_limit, memory_bytes=int(memory_limit * GIB))
    failures = execute(assignments, request, Resources(jobs, threads, cluster, limits, log))
    if results := [assignment.result for assignment in assignments if assignment.result]:
        print_summary(results, [assignment.entry.name for assignment in assignments if not assignment.is_baseline])
        if request.panel:
            print_conclusions(results)
    if failures:
        raise TagboardError(f"Failed, for the reasons above: {', '.join(failures)}.")
