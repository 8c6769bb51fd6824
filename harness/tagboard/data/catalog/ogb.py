"""The Open Graph Benchmark's citation graphs."""

import gzip
from pathlib import Path
from zipfile import ZipFile

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.data.catalog.formats.arxiv_subjects import subject
from tagboard.data.sources import unpinned
from tagboard.schema.dataset import DatasetInfo

_OGB = "https://snap.stanford.edu/ogb/data"


def read_arxiv(graph: Path, texts: Path) -> Tables:
    from tagboard.data.assemble import as_list, joined_texts
    from tagboard.data.catalog.formats import ogb
    from tagboard.data.catalog.formats.tables import numbered, read_columns

    with ZipFile(graph) as archive:
        rows, papers = map(
            as_list, read_columns(ogb.table(archive, "mapping/nodeidx2paperid"), ["node idx", "paper id"])
        )
        with gzip.open(texts) as file:
            fields = ogb.keyed_fields(file, dict(zip(papers, map(int, rows), strict=True)), len(rows), 2)
        names = {label: subject(code) for label, code in ogb.categories(archive).items()}
        nodes = {
            "text": joined_texts(fields),
            "label": [names[label] for label in ogb.integers(archive, "raw/node-label")[:, 0]],
            "split": ogb.node_parts(archive, len(rows)),
        }
        return numbered(nodes, ogb.integers(archive, "raw/edge").T)


def read_papers100m(graph: Path, texts: Path) -> Tables:
    import numpy as np

    from tagboard.data.assemble import joined_texts
    from tagboard.data.catalog.formats import ogb
    from tagboard.data.catalog.formats.tables import numbered

    with ZipFile(graph) as archive, ZipFile(texts) as papers:
        labels = np.load(ogb.member(archive, "raw/node-label.npz"))["node_label"].ravel()
        names = ogb.categories(archive)
        # Unlike ogbn-arxiv's, these files are keyed by node number.
        rows = {str(node): node for node in range(len(labels))}
        fields = (
            ogb.keyed_fields(ogb.member(papers, f"idx_{field}.tsv"), rows, len(rows), 1)[0]
            for field in ("title", "abs")
        )
        nodes = {
            "text": joined_texts(fields),
            "label": [names[int(label)] if label >= 0 else "" for label in labels.tolist()],
            "split": ogb.node_parts(archive, len(labels)),
        }
        return numbered(nodes, np.load(ogb.member(archive, "raw/data.npz"))["edge_index"])


ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="ogbn-arxiv",
            title="ogbn-arxiv",
            description="Computer-science preprints with title and abstract, linked by citation and labelled by "
            "subject area, with OGB's node split by year.",
            credit="Hu et al. 2020 (Open Graph Benchmark); Wang et al. 2020 (Microsoft Academic Graph)",
            license="ODC-BY",
            sources=["https://ogb.stanford.edu/docs/nodeprop/"],
        ),
        read_arxiv,
        (unpinned(f"{_OGB}/nodeproppred/arxiv.zip"), unpinned(f"{_OGB}/misc/ogbn_arxiv/titleabs.tsv.gz")),
        nodes=169_343,
    ),
    CatalogEntry(
        DatasetInfo(
            name="ogbn-papers100m",
            title="ogbn-papers100M",
            description="Papers of all fields with title and abstract, linked by citation. Those on arXiv are "
            "labelled by subject area, with OGB's node split by year.",
            credit="Hu et al. 2020 (Open Graph Benchmark); Wang et al. 2020 (Microsoft Academic Graph)",
            license="ODC-BY",
            sources=["https://ogb.stanford.edu/docs/nodeprop/"],
            largest_component=True,
        ),
        read_papers100m,
        (unpinned(f"{_OGB}/nodeproppred/papers100M-bin.zip"), unpinned(f"{_OGB}/misc/ogbn_papers100M/paperinfo.zip")),
        nodes=111_059_956,
        memory_gb=750,
    ),
)
