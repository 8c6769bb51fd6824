"""`tagboard demo`."""

from pathlib import Path
from typing import Literal

import click

from tagboard.schema.versions import Task

DATASET = "scipy-api"
# What fits into a minute or so: (task, setting, level, entries).
TOUR: tuple[tuple[Task, str, Literal[1, 3], tuple[str, ...]], ...] = (
    ("link", "standard", 1, ("cn", "ra", "ppr", "degree", "minilm-cosine")),
    ("node", "standard", 3, ("gcn", "sbert", "hybrid")),
    ("node", "5-shot", 1, ("gcn", "sbert", "hybrid")),
    ("node", "zero-shot", 1, ("minilm-cosine",)),
)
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
    """Score a few entries on the built-in graph, print the tables and build the site."""
    from tagboard.board.summary import print_summary
    from tagboard.errors import TagboardError
    from tagboard.progress import inert, say
    from tagboard.runner.execute import Resources, execute
    from tagboard.runner.plan import plan
    from tagboard.runner.request import Request
    from tagboard.schema.entries import reference_entry
    from tagboard.site.build import build_site
    from tagboard.text.hub import model_folder

    entries = {name: reference_entry(name) for *_, names in TOUR for name in names}
    try:
        for encoder in entries["hybrid"].manifest.encoders.values():
            model_folder(encoder)
    except TagboardError as error:
        lacking = [name for name, entry in entries.items() if entry.manifest.encoders]
        say(f"{error}\nLeaving out {', '.join(lacking)}, which need that encoder.")
        entries = {name: entry for name, entry in entries.items() if name not in lacking}
    assignments = []
    for task, setting, level, names in TOUR:
        if not (folders := [str(entries[name].folder) for name in names if name in entries]):
            continue
        request = Request(
            folders, [DATASET], task=task, settings=[setting], level=level, runs=RUNS, out=out / "results"
        )
        assignments += plan(request)
    # Entries without an encoder go first, and run while the texts are encoded.
    assignments.sort(key=lambda each: (bool(each.entry.manifest.encoders), each.entry.name))
    failures = execute(assignments, request, Resources())
    results = [assignment.result for assignment in assignments if assignment.result]
    print_summary(results, [assignment.entry.name for assignment in assignments])
    build_site(results, out / "site")
    click.echo(inert(f"\nOpen {(out / 'site' / 'index.html').resolve().as_uri()}"))
    if failures:
        raise TagboardError(f"Failed, for the reasons above: {', '.join(failures)}.")
