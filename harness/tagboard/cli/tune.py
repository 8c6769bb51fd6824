"""`tagboard tune`."""

import json
from typing import TYPE_CHECKING

import click

from tagboard.cli import options
from tagboard.schema.versions import Task

if TYPE_CHECKING:
    from tagboard.text.prompting.access import Access


@click.command("tune")
@click.argument("reference", metavar="ENTRY")
@click.option("--dataset", "-d", required=True, metavar="NAME", help="The dataset to tune on.")
@options.task
@options.settings
@click.option("--write", is_flag=True, help="Put the best parameters in the manifest.")
@options.jobs
@options.device
@options.sandbox
@options.access
def command(
    reference: str,
    dataset: str,
    task: Task | None,
    settings: tuple[str, ...],
    write: bool,
    jobs: int | None,
    device: str,
    sandbox: bool,
    access: Access,
) -> None:
    """Try every point of the manifest's `grid` on the validation data of run 0. No test query is sent."""
    from tagboard.errors import TagboardError
    from tagboard.progress import inert, say
    from tagboard.runner.pinned import Pins
    from tagboard.runner.plan import require_applicable, settings_of
    from tagboard.runner.request import check_device
    from tagboard.runner.tune import tune, write_params
    from tagboard.schema.entries import MANIFEST, find_entry
    from tagboard.settings.benchmark import Benchmark, Source

    check_device(device)
    entry, source = find_entry(reference), Source(dataset)
    manifest = entry.manifest
    if write and (manifest.ablation_of or manifest.variant):
        raise TagboardError(f"{entry.name} has no manifest of its own: tune {entry.folder.name}, or omit --write.")
    benchmarks = [Benchmark(source, setting) for setting in settings_of(settings, task)]
    require_applicable(entry, [benchmarks], settings)
    served = [each for each in benchmarks if not each.setting.refusal(manifest)]
    if not (with_grid := [each for each in served if manifest.table(each.setting.task.name).grid]):
        raise TagboardError(
            f"Nothing to tune: add `grid = {{ hidden = [64, 256] }}` to the task's table in {MANIFEST}."
        )
    pinned = Pins(sandbox)(entry)
    for each in [each for each in with_grid if not each.obstacle and each.problem(0).load().validation] or with_grid:
        trials = tune(pinned, each, device=device, jobs=jobs, sandbox=sandbox, access=access)
        click.echo(f"{entry.name} on {each}: validation {each.outline.headline}, fit time, parameters")
        for trial in trials:
            outcome = "failed" if trial.score is None else f"{100 * trial.score:6.2f} {trial.fit_seconds:6.1f} s"
            click.echo(inert(f"{outcome:>16}  {json.dumps(trial.params)}"))
        for failure in dict.fromkeys(trial.failure for trial in trials if trial.failure):
            say(failure)
        if trials[0].score is None:
            raise TagboardError("Every combination failed, for the reasons above.")
        if write:
            write_params(entry, each, trials[0].params)
            click.echo(inert(f"Wrote the best parameters to {entry.folder / MANIFEST}."))
