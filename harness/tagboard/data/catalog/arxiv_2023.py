"""TAPE's arXiv 2023: a pickled PyG `Data`, and a table of texts in node order."""

from pathlib import Path

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.data.catalog.formats.arxiv_subjects import SUBJECTS
from tagboard.data.sources import on_github
from tagboard.schema.dataset import DatasetInfo

_TAPE = ("XiaoxinHe/TAPE", "26f1e43b6aa9de39a8f68ab79d1f2b607d8baf01")


def read(graph: Path, papers: Path) -> Tables:
    from tagboard.data.assemble import joined_texts
    from tagboard.data.catalog.formats.pyg import load_data
    from tagboard.data.catalog.formats.tables import numbered, read_columns

    data, subjects = load_data(graph), list(SUBJECTS.values())
    labels = [subjects[int(label)] if label >= 0 else "" for label in data.y.ravel().tolist()]
    texts = joined_texts(read_columns(papers, ["title", "abstract"]))
    return numbered({"text": texts, "label": labels}, data.edge_index)


ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="arxiv-2023",
            title="arXiv 2023",
            description="Computer-science preprints of 2023 with title and abstract, linked by citation and "
            "labelled by subject area.",
            credit="He et al. 2024 (TAPE)",
            sources=[f"https://github.com/{_TAPE[0]}"],
            largest_component=True,
        ),
        read,
        (
            on_github(*_TAPE, "dataset/arxiv_2023/graph.pt", blob="c5ecd5893e9d2ce8bfe607a0de0bcafaf5b5f6a2"),
            on_github(
                *_TAPE, "dataset/arxiv_2023_orig/paper_info.csv", blob="1b2a6ed0bde0b716f2704ff1dcbe7dc4a5d27854"
            ),
        ),
        nodes=46_198,
        component=(13_153, 34_130),
    ),
)
