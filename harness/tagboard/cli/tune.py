"""`tagboard tune`."""

import json

import click

from tagboard.cli import options
from tagboard.schema.versions import HEADLINE, Task


@click.command("tune")
@click.argument("reference", metavar="ENTRY")
@click.option("--dataset", "-d", required=True, metavar="NAME", help="The dataset to tune on.")
@options.task
@click.option("--write", is_flag=True, help="Put the best settings in the manifest.")
@options.jobs
@options.device
@options.sandbox
def command(
    reference: str, dataset: str, task: Task | None, write: bool, jobs: int | None, device: str, sandbox: bool
) -> None:
    """Try every point of the manifest's `grid` on the validation data of split 0. No test query is sent."""
    from tagboard.data import store
    from tagboard.errors import TagboardError
    from tagboard.progress import inert, say
    from tagboard.runner.plan import check_settings
    from tagboard.runner.tune import tune, write_params
    from tagboard.schema.entries import MANIFEST, find_entry

    check_settings(1, 1, device)
    entry = find_entry(reference)
    if write and entry.manifest.ablation_of:
        raise TagboardError(
            f"{entry.name} has no manifest of its own: tune {entry.manifest.ablation_of}, or omit --write."
        )
    tasks = [each for each in entry.manifest.tasks if task in (None, each) and entry.manifest.table(each).grid]
    if not tasks:
        raise TagboardError(
            f"Nothing to tune: add `grid = {{ hidden = [64, 256] }}` to the task's table in {MANIFEST}."
        )
    for each in [each for each in tasks if each in store.describe(dataset).tasks] or tasks:
        trials = tune(entry, dataset, each, device=device, jobs=jobs, sandbox=sandbox)
        click.echo(f"{entry.name} on {dataset} ({each}): validation {HEADLINE[each]}, fit time, settings")
        for trial in trials:
            outcome = "failed" if trial.score is None else f"{100 * trial.score:6.2f} {trial.fit_seconds:6.1f} s"
            click.echo(inert(f"{outcome:>16}  {json.dumps(trial.params)}"))
        for failure in dict.fromkeys(trial.failure for trial in trials if trial.failure):
            say(failure)
        if trials[0].score is None:
            raise TagboardError("Every setting failed, for the reasons above.")
        if write:
            write_params(entry, dataset, each, trials[0].params)
            click.echo(inert(f"Wrote the best settings to {entry.folder / MANIFEST}."))
