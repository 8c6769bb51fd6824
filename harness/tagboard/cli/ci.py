"""`tagboard ci`."""

import json
from pathlib import Path
from typing import Any

import click

_base = click.option("--base", required=True, metavar="COMMIT", help="What the pull request would be merged into.")
_author = click.option("--author", required=True, metavar="LOGIN", help="Who opened the pull request.")
_trusted = click.option(
    "--trusted", type=bool, default=False, metavar="BOOL", help="Whether the author can write to the repository."
)
_out = click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The artifact.")
_minutes = click.option(
    "--minutes", type=click.FloatRange(0, 1e6, min_open=True), default=320, show_default=True, help="When to stop."
)
_suite = click.option("--suite", default="board", show_default=True, metavar="NAME")
_entries = click.option(
    "--entries",
    default="*",
    metavar="NAMES",
    callback=lambda context, option, names: names.replace(",", " ").split(),
    help="Names in submissions/.  [default: *, which is all]",
)
_task = click.option(
    "--task",
    type=click.Choice(["both", "link", "node"]),
    default="both",
    callback=lambda context, option, task: None if task == "both" else task,
)
_dataset = click.option("--dataset", metavar="NAME", help="Default: all of the suite's.")
_artifacts = click.argument("artifacts", type=click.Path(file_okay=False, path_type=Path))


@click.group("ci")
def command() -> None:
    """The steps of the GitHub workflows. Run them in the root of the repository."""


@command.command()
@_base
@_author
@_trusted
def guard(base: str, author: str, trusted: bool) -> None:
    """Check that the commits since --base keep to the rules for a submission."""
    from tagboard.progress import say
    from tagboard.submission.ci import guard

    changes = guard.guard(base, author, trusted=trusted)
    say(f"New or changed: {', '.join(changes.entries) or 'none'}. Withdrawn: {', '.join(changes.withdrawn) or 'none'}.")


@command.command()
@_base
@_author
@_trusted
@_out
@_minutes
def preview(base: str, author: str, trusted: bool, out: Path, minutes: float) -> None:
    """Guard, check and score a pull request's entries, and show where they would rank."""
    from tagboard.submission.ci import preview

    preview.preview(base, author, trusted, out, minutes)


@command.command()
@_artifacts
def comment(artifacts: Path) -> None:
    """Post a preview on its pull request."""
    from tagboard.submission.ci import comment

    comment.comment(artifacts)


@command.command()
@_suite
@_entries
@_task
@click.option("--since", metavar="COMMIT", help="Add the entries that changed after it.")
@click.pass_context
def matrix(context: click.Context, entries: list[str], since: str | None, **part: Any) -> None:
    """List the jobs that would complete these entries' results, and say what cannot run."""
    from tagboard.submission.ci import backlog, checkout, job

    if since is not None:
        is_named = context.get_parameter_source("entries") is not click.core.ParameterSource.DEFAULT
        entries = [*entries * is_named, *checkout.changed_since(since)]
    found = backlog.backlog(backlog.Selection(entries=entries, **part), with_baselines=True)
    jobs = backlog.matrix(found.due)
    job.summarise(f"## Plan\n\nJobs: {len(jobs)}.\n\n{job.left_out_markdown(found.left_out | found.faults)}")
    job.set_output("jobs", json.dumps(jobs))


@command.command()
@_suite
@_entries
@_task
@_dataset
def download(**part: Any) -> None:
    """Fetch the datasets and these entries' models. It runs no entry, so it may be given HF_TOKEN."""
    from tagboard.submission.ci import backlog, downloads

    downloads.download(backlog.Selection(**part))


@command.command()
@_suite
@_entries
@_task
@_dataset
@_out
@_minutes
def score(out: Path, minutes: float, **part: Any) -> None:
    """Score, sandboxed, what these entries lack in leaderboard/results.

    Datasets are downloaded, and those without a lock get one.
    """
    from tagboard.submission.ci import backlog, job, scoring

    outcome = scoring.Outcome()
    with scoring.within(minutes, outcome):
        scoring.score(backlog.Selection(**part), out, outcome)
    job.summarise(f"## Scoring\n\nNew factsheets: {len(outcome.results)}.\n\n{outcome.markdown()}")
    outcome.raise_if_failed()


@command.command()
@_artifacts
@click.option("--push", is_flag=True, help="Also push the commit to origin.")
def publish(artifacts: Path, push: bool) -> None:
    """Validate the factsheets of `ci score`, and commit them to leaderboard/results."""
    from tagboard.submission.ci import publish

    publish.publish(artifacts, push=push)


@command.command()
def pages() -> None:
    """Give the site's address, or none while GitHub Pages is off."""
    from tagboard.submission.ci import job, pages

    job.set_output("url", pages.site_url())
