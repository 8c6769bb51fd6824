"""`tagboard predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagboard.cli import options
from tagboard.schema.versions import Task

if TYPE_CHECKING:
    from tagboard.text.prompting.access import Access

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("predict")
@click.argument("reference", metavar="ENTRY")
@click.option("--dataset", "-d", "name", required=True, metavar="NAME")
@click.option("--task", type=click.Choice(["link", "node"], case_sensitive=False), required=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="A .csv or .parquet file.")
@click.option("--top", type=click.IntRange(min=1), default=10, show_default=True, help="Missing links per node.")
@click.option("--for", "only", type=_FILE, multiple=True, help="A file of ids: predict for these nodes alone.")
@click.option("--new", type=_FILE, multiple=True, help="A table of nodes that the graph lacks, with id and text.")
@click.option("--id-column", help="Of the --for and --new files, where it has no usual name.")
@click.option("--text-column", multiple=True, help="Of the --new files, likewise; may be repeated.")
@click.option("--side", type=click.Choice(["source", "target"]), help="Of the new nodes, on a graph with two sides.")
@click.option("--classes", multiple=True, metavar="A,B,C", help="Classify by these names, with no labels.")
@click.option("--setting", help="Default: zero-shot with --classes, new-nodes with --new, else standard.")
@click.option(
    "--results",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="Where `best` and the measured score come from. Default: ./results and the published results.",
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@options.device
@options.sandbox
@options.access
@click.option("--force", is_flag=True, help="Replace --out, whatever it holds.")
def command(
    reference: str,
    name: str,
    task: Task,
    out: Path,
    top: int,
    only: tuple[Path, ...],
    new: tuple[Path, ...],
    id_column: str | None,
    text_column: tuple[str, ...],
    side: str | None,
    classes: tuple[str, ...],
    setting: str | None,
    results: tuple[Path, ...],
    seed: int,
    device: str,
    sandbox: bool,
    force: bool,
    access: Access,
) -> None:
    """Fit an entry on all that is known, and write its predictions by your own ids.

    ENTRY is a name, a folder, or `best`: the best on validation among your results for this dataset and setting.
    """
    from tagboard.data import store
    from tagboard.errors import TagboardError
    from tagboard.prediction import choosing
    from tagboard.prediction.node_files import ids_in, texts_in
    from tagboard.prediction.output import require_free, write_predictions
    from tagboard.prediction.predictions import PREDICTIONS, Wish
    from tagboard.progress import inert, progress
    from tagboard.runner.materials import Materials, bare_spec, cores
    from tagboard.runner.pinned import Pins
    from tagboard.runner.process.worker import WorkerOptions, warm_up
    from tagboard.runner.request import check_device

    check_device(device)
    require_free(out, PREDICTIONS[task].columns, force)
    rules = choosing.fitting_setting(task, setting, has_classes=bool(classes), has_new_nodes=bool(new))
    whole = store.load(name)
    measured = choosing.results_on(whole, rules, results)
    entry = choosing.choose_entry(reference, whole, rules, measured)
    if new and (refusal := choosing.new_nodes_refusal(entry, rules)):
        raise TagboardError(refusal)
    pinned, worker = Pins(sandbox)(entry), WorkerOptions(threads=cores(), sandbox=sandbox)
    warm_up(bare_spec(pinned, task), worker)
    dataset = choosing.with_classes(whole, ",".join(classes) if classes else None)
    columns: dict[str, Any] = {"id_column": id_column, "text_column": text_column or None}
    texts = texts_in(new, **columns)
    wish = Wish(ids_in(only, [*dataset.ids, *texts], id_column) if only else None, texts, top, side)
    training = rules.training(dataset)
    predictions = PREDICTIONS[task](dataset, training, wish)
    materials = Materials.gather(pinned, predictions.graph.texts.folders, device, sandbox, access)
    with materials.launch(dataset.name, rules, seed, worker).asker() as asker:
        with progress(f"Fitting {entry.name} on {dataset.name}", None):
            asker.fit(training.graph, training.supervision)
        table = predictions.table(asker.ask)
    write_predictions(table, out)
    click.echo(inert(choosing.expectation(pinned.version(task), whole, rules, measured)))
    if caveat := predictions.caveat():
        click.echo(caveat)
    click.echo(inert(f"Wrote {len(table):,} predictions by {entry.name} to {out}."))
