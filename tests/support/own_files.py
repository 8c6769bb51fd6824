"""A small graph, and ways to save and import it."""

import csv
import io

from tagboard.data.importing.importer import Origin, import_graph
from tagboard.data.importing.options import Options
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


def imported(folder, nodes=NODES_CSV, edges=EDGES_CSV, **options):
    """The dataset and the account, from the content of the two files."""
    for name, content in (("nodes.csv", nodes), ("edges.csv", edges)):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    chosen = Options(**options)
    origins = (Origin.file(folder / name, chosen) for name in ("nodes.csv", "edges.csv"))
    dataset, account = import_graph(DatasetInfo(name="own"), *origins, chosen)
    return dataset, "\n".join(account)


def content(dataset):
    """{id: (text, label)} and the edges by id, whatever the order of the nodes."""
    labels = [dataset.class_names[label] if label >= 0 else "" for label in dataset.labels]
    nodes = dict(zip(dataset.ids, zip(dataset.texts, labels, strict=True), strict=True))
    return nodes, sorted("-".join(sorted(dataset.ids[end] for end in edge)) for edge in dataset.edges)


CONTENT = ({id_: (text, label) for id_, text, label in NODES}, ["p0-p1", "p0-p4", "p1-p2", "p2-p3"])
