"""`tagboard ci`."""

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
_suite = click.option("--suite", default="core", show_default=True, metavar="NAME")
_entries = click.option(
    "--entries",
    default="",
    metavar="NAMES",
    callback=lambda context, option, names: names.replace(",", " ").split(),
    help="Default: all in submissions/.",
)
_task = click.option(
    "--task",
    type=click.Choice(["both", "link", "node"]),
    default="both",
    callback=lambda context, option, task: None if task == "both" else task,
)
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
def matrix(**part: Any) -> None:
    """List the jobs that would fill in a suite."""
    from tagboard.submission.ci import backlog, job

    job.set_output("jobs", backlog.matrix(backlog.Selection(**part)))


@command.command()
@_suite
@_entries
@_task
@click.option("--dataset", metavar="NAME", help="Default: all of the suite's.")
@_out
@_minutes
def score(out: Path, minutes: float, **part: Any) -> None:
    """Score, sandboxed, whatever is missing or stale in leaderboard/results.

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
