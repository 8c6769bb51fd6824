"""`tagboard data`"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from tagboard.errors import TagboardError

type _PartFile = tuple[Any, str | None]

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_format_option = click.option(
    "--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True
)


@click.group()
def command() -> None:
    """List, import, describe, verify and export datasets."""


@command.command("list")
@_format_option
def list_datasets(form: str) -> None:
    """Show every dataset and its state on this machine."""
    from tagboard.data.listing import listings

    if form == "json":
        click.echo(json.dumps([asdict(listing) for listing in listings()], indent=2))
        return
    rows = [
        (each.name, each.nodes, each.edges, " ".join(each.tasks), " ".join(each.suites), each.state, each.checked)
        for each in listings()
    ]
    _print_table([("Dataset", "Nodes", "Edges", "Tasks", "Suites", "State", "Lock"), *rows], right=(1, 2))


def _once(*names: str, **settings: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """An option that takes one value. Given twice, click would keep the last and drop the other in silence."""

    def only_value(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(set(values)) > 1:
            raise click.BadParameter(f"it takes one value, but was given {' and '.join(map(repr, map(str, values)))}.")
        return values[0] if values else None

    return click.option(*names, multiple=True, callback=only_value, **settings)


def _parts_and_files(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[_PartFile]:
    from tagboard.data.assemble import part_named

    found: list[_PartFile] = []
    for value in values:
        part, equals, path = value.partition("=")
        if equals and not Path(value).exists():
            found.append((_FILE.convert(Path(path).expanduser(), option, context), part_named(part)))
        elif option.name == "negatives":
            raise click.BadParameter(f"say which part they belong to, as in test={value}.")
        else:
            found.append((_FILE.convert(value, option, context), None))
    return found


@command.command()
@click.argument("name")
@click.option(
    "--nodes", type=_FILE, multiple=True, help="A row per node: id, text and maybe label, time, group, split."
)
@click.option(
    "--edges",
    metavar="[PART=]FILE",
    multiple=True,
    callback=_parts_and_files,
    help="A row per edge. Repeat it for several files. A PART (train, valid or test) makes it that part of a split.",
)
@_once("--graph", type=_FILE, help="Nodes and edges in one file: GraphML, GEXF, GML, Pajek or node-link JSON.")
@click.option(
    "--negatives",
    metavar="PART=FILE",
    multiple=True,
    callback=_parts_and_files,
    help="That part's negatives: a table of pairs, or a .npy array [P, K, 2] with a list for each of its edges.",
)
@click.option("--hide-validation-edges", is_flag=True, help="Score test pairs on the training edges alone.")
@_once("--id-column", metavar="COLUMN", help='The node\'s id. With "", edges name nodes by their line or row.')
@click.option("--text-column", metavar="COLUMN", multiple=True, help="The node's text. Repeat it to join several.")
@_once("--label-column", metavar="COLUMN", help="The node's class.")
@_once("--time-column", metavar="COLUMN", help="When the node appeared: a number or a date.")
@click.option("--links-column", metavar="COLUMN", multiple=True, help="A list of the node's neighbours. Repeatable.")
@_once("--group-column", metavar="COLUMN", help="The node's group, for the fairness measure.")
@_once("--split-column", metavar="COLUMN", help="The node's part: train, valid or test.")
@_once("--source-column", metavar="COLUMN", help="One end of the edge.")
@_once("--target-column", metavar="COLUMN", help="The other end.")
@_once("--edge-split-column", metavar="COLUMN", help="The edge's part: train, valid or test.")
@_once("--edge-label-column", metavar="COLUMN", help="Whether the pair is an edge: 1 or 0, true or false.")
@click.option("--header/--no-header", default=None, help="Whether the edges' first row is a header, if in doubt.")
@click.option("--adjacency", is_flag=True, help="Each line of the edges lists a node and then its neighbours.")
@_once("--first-id", type=int, metavar="N", help='With --id-column "": the number of the first row.')
@_once("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read a date such as 01/02/03.")
@click.option("--drop-unknown", is_flag=True, help="Drop and count the edges that name an unknown node.")
@click.option("--unlabelled", metavar="LABEL", multiple=True, help="A label that means none, such as NA or -1.")
@click.option("--exact-labels", is_flag=True, help="Take each label as a class, even NA, or ml beside ML.")
@_once("--encoding", metavar="NAME", help="Of the text files.  [default: utf-8]")
@_once("--description", metavar="TEXT", help="What the graph is, for factsheets and the site.")
@_once("--credit", metavar="TEXT", help="Who made the data.")
@_once("--license", metavar="TEXT", help="The data's licence.")
@click.option("--force", is_flag=True, help="Replace the dataset of that name.")
def add(
    name: str,
    nodes: tuple[Path, ...],
    edges: list[_PartFile],
    graph: Path | None,
    negatives: list[_PartFile],
    force: bool,
    **given: Any,
) -> None:
    """Import a graph of your own as NAME.

    Tables may be CSV, TSV, whitespace-separated, JSON, JSON Lines or Parquet, and edges also adjacency lists,
    Matrix Market or NumPy files, gzipped or not. Columns are found by their usual names. A COLUMN is a name,
    a position from 1, or "" for none.
    """
    from tagboard.data import store
    from tagboard.data.importing.importer import import_graph
    from tagboard.data.importing.options import Options
    from tagboard.data.importing.rows import Origin
    from tagboard.progress import progress

    store.check_free(name, force=force)
    options = Options(**{key: value for key, value in given.items() if value not in (None, ())})
    whole = [Origin.file(graph)] if graph else []
    with progress(f"Importing {name}", None):
        dataset, account = import_graph(
            store.named(name),
            options,
            [Origin.file(path) for path in nodes] or whole,
            whole + [Origin.file(*each) for each in edges],
            [Origin.file(*each) for each in negatives],
        )
        record = store.save(dataset, force=force)
    _print(*account, *(f"No {task} task: {reason}" for task, reason in record.why_not.items()))
    _print(f"Added {name}: {record.nodes:,} nodes, {record.edges:,} edges, digest {record.digest[:12]}")
    if record.tasks:
        _print(f"Next: tagboard run gcn -d {name}")


@command.command()
@click.argument("name")
@click.option(
    "--task",
    type=click.Choice(["link", "node"]),
    default="link",
    show_default=True,
    help="Whose graph and split to describe. For links, a catalog graph is cut to its largest component.",
)
@_format_option
def stats(name: str, task: str, form: str) -> None:
    """Print a dataset's statistics and the audit of its texts."""
    from tagboard.data import store
    from tagboard.data.statistics import grouped_statistics

    dataset = store.load(name)
    groups = grouped_statistics(dataset, task)
    graph = "largest component" if groups["Density"]["nodes"] != dataset.num_nodes else "whole graph"
    if form == "json":
        about = {"dataset": name, "digest": dataset.digest, "task": task, "graph": graph}
        whole = {"whole_nodes": dataset.num_nodes, "whole_edges": len(dataset.edges)}
        click.echo(
            json.dumps(about | whole | {k: v for values in groups.values() for k, v in values.items()}, indent=2)
        )
        return
    _print(
        f"{name} has {dataset.num_nodes:,} nodes and {len(dataset.edges):,} edges. The {task} task uses the {graph}:",
        "",
    )
    _print_table(
        [("" if row else group, *pair) for group, values in groups.items() for row, pair in enumerate(values.items())],
        right=(2,),
    )


@command.command()
@click.argument("names", nargs=-1)
@click.option("--write-lock", is_flag=True, help="Add the digests to the lock file, to be committed.")
def verify(names: tuple[str, ...], write_lock: bool) -> None:
    """Check source files, stored content and splits against the lock.

    Without NAMES, checks the datasets that are on this machine.
    """
    from tagboard.data.listing import listings
    from tagboard.data.verify import verify

    if write_lock and not names:
        raise click.UsageError("Name the datasets to lock.")
    failed = []
    for name in names or [listing.name for listing in listings() if listing.is_here]:
        try:
            _print(f"{name}: {verify(name, write_lock=write_lock)}")
        except TagboardError as error:
            _print(f"{name}: FAILED. {error}")
            failed.append(name)
    if failed:
        raise TagboardError(f"Not verified: {', '.join(failed)}")


@command.command()
@click.argument("name")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="The folder.  [default: NAME]")
@click.option("--hard", is_flag=True, help="Add the negatives of mrr_hard, which are slow to draw on large graphs.")
@click.option("--force", is_flag=True, help="Replace an earlier export.")
def export(name: str, out: Path | None, hard: bool, force: bool) -> None:
    """Write a dataset and its frozen splits as Parquet."""
    from tagboard.data import store
    from tagboard.data.export import export

    _print(*export(store.load(name), store.describe(name).tasks, out or Path(name), hard=hard, force=force))


def _print(*lines: object) -> None:
    from tagboard.progress import inert

    click.echo(inert("\n".join(map(str, lines))))


def _print_table(rows: Iterable[Sequence[object]], right: tuple[int, ...]) -> None:
    """Never wrapped or cut, so that a line can be searched for."""
    cells = [[_shown(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (f"{cell:{'>' if at in right else '<'}{widths[at]}}" for at, cell in enumerate(row))
        _print("  ".join(padded).rstrip())


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < abs(value) < 0.001 else f"{value:.4f}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
