"""`tagboard demo`."""

from pathlib import Path

import click

DATASET = "scipy-api"
PLAIN_ENTRIES = ("cn", "ra", "ppr", "gcn")
ENCODER_ENTRIES = ("sbert", "hybrid")
RUNS = 3


@click.command("demo")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="demo",
    show_default=True,
    help="Gets results/ and site/.",
)
def command(out: Path) -> None:
    """Score a few entries on the built-in graph, print the table and build the site."""
    from tagboard.board.summary import print_summary
    from tagboard.errors import TagboardError
    from tagboard.paths import bundled
    from tagboard.progress import inert, say
    from tagboard.runner.execute import Resources, execute
    from tagboard.runner.plan import plan
    from tagboard.runner.request import Request
    from tagboard.schema.entries import find_entry
    from tagboard.site.build import build_site
    from tagboard.text.hub import model_folder

    folders = [str(bundled("submissions") / name) for name in (*PLAIN_ENTRIES, *ENCODER_ENTRIES)]
    try:
        for encoder in find_entry(folders[-1]).manifest.encoders.values():
            model_folder(encoder)
    except TagboardError as error:
        say(f"{error}\nLeaving out {' and '.join(ENCODER_ENTRIES)}, which need that encoder.")
        folders = folders[: len(PLAIN_ENTRIES)]
    request = Request(folders, [DATASET], runs=RUNS, out=out / "results")
    assignments = plan(request)
    failures = execute(assignments, request, Resources())
    results = [assignment.result for assignment in assignments if assignment.result]
    print_summary(results, [assignment.entry.name for assignment in assignments])
    build_site(results, out / "site")
    click.echo(inert(f"\nOpen {(out / 'site' / 'index.html').resolve().as_uri()}"))
    if failures:
        raise TagboardError(f"Failed, for the reasons above: {', '.join(failures)}.")
