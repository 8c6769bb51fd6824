"""A small graph, and ways to save and import it."""

import csv
import io

from tagboard.data.importing.importer import import_graph
from tagboard.data.importing.options import Options
from tagboard.data.importing.rows import Origin
from tagboard.schema.dataset import DatasetInfo

NODES = [
    ("p0", 'Graphs, "text"; and | more', "ML"),
    ("p1", "Two\nlines", "Theory"),
    ("p2", "Café", "ML"),
    ("p3", "", ""),
    ("p4", "id text label", "Theory"),
]
EDGES = [("p0", "p1"), ("p1", "p2"), ("p3", "p2"), ("p4", "p0")]


def delimited(header, rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows] if header else rows)
    return text.getvalue()


NODES_CSV = delimited(["id", "text", "label"], NODES)
EDGES_CSV = delimited(["source", "target"], EDGES)


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def imported(folder, nodes=NODES_CSV, edges=EDGES_CSV, **options):
    """The dataset and the account, from the content of the two files; None leaves one out."""
    origins = [
        [] if content is None else [Origin.file(saved(folder / name, content))]
        for name, content in (("nodes.csv", nodes), ("edges.csv", edges))
    ]
    dataset, account = import_graph(DatasetInfo(name="own"), Options(**options), *origins)
    return dataset, "\n".join(account)


def content(dataset):
    """{id: (text, label)} and the edges by id, whatever the order of the nodes."""
    labels = [dataset.class_names[label] if label >= 0 else "" for label in dataset.labels]
    nodes = dict(zip(dataset.ids, zip(dataset.texts, labels, strict=True), strict=True))
    return nodes, sorted("-".join(sorted(dataset.ids[end] for end in edge)) for edge in dataset.edges)


CONTENT = ({id_: (text, label) for id_, text, label in NODES}, ["p0-p1", "p0-p4", "p1-p2", "p2-p3"])

# A graph that is large enough for the importer to tell its columns apart by their content.
BOOKS = [(number, f"Book {number}, in brief", ["crime", "poetry", "travel"][number % 3]) for number in range(1, 17)]
LOANS = sorted({(number, number % 16 + 1) for number in range(1, 16)} | {(1, 9), (2, 7), (2, 12), (5, 14), (3, 5)})
NO_LOANS = [(1, 4), (6, 11), (8, 15), (3, 13)]
BOOKS_CSV = delimited(["id", "text", "label"], BOOKS)
LOANS_CSV = delimited(["source", "target"], LOANS)
NEIGHBOURS = {number: [target for source, target in LOANS if source == number] for number, _, _ in BOOKS}
LIBRARY = (
    {str(number): (text, label) for number, text, label in BOOKS},
    sorted("-".join(sorted(map(str, pair))) for pair in LOANS),
)


def lines(pattern, rows):
    """A line for each row; `{n}` is its number from 0."""
    return "".join(pattern.format(*row, n=number) + "\n" for number, row in enumerate(rows))
