"""The titles of arXiv's computer-science preprints."""

from pathlib import Path

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.data.catalog.formats.arxiv_subjects import subject
from tagboard.data.sources import on_github
from tagboard.schema.dataset import DatasetInfo

_TRAIS = ("TRAIS-Lab/LLM-Structured-Data", "6a25eca725b44fe95eea25dc5e69f32765244896")


def read(titles: Path, labels: Path, edges: Path) -> Tables:
    from tagboard.data.assemble import as_list
    from tagboard.data.catalog.formats.tables import edge_list, read_columns

    texts = [" ".join(title.lower().split()) for title in as_list(*read_columns(titles, ["titles"]))]
    classes = [subject(code) for code in as_list(*read_columns(labels, ["labels"]))]
    return {"id": list(range(len(texts))), "text": texts, "label": classes}, edge_list(edges, header=True)


ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="arxiv-titles",
            title="arXiv titles",
            description="Titles of computer-science preprints, linked by citation and labelled by subject area. "
            "It is not TAG4LP's arxiv-2023.",
            credit="Huang, Zhang, Mei and Ma 2023 (arXiv:2309.16595)",
            sources=[f"https://github.com/{_TRAIS[0]}"],
            repairs=[
                "Titles are lower-cased and evenly spaced: their form gives away which collection they came from."
            ],
            largest_component=True,
        ),
        read,
        (
            on_github(
                *_TRAIS,
                "dataset/arxiv_2023/raw/titles.csv.gz",
                sha256="15e583319efdb8632d8ff64aa3948811da89b73744e3203a1bcef0c3fdd95a38",
            ),
            on_github(
                *_TRAIS,
                "dataset/arxiv_2023/raw/labels.csv.gz",
                sha256="63a562fd69f8bb9abb6354c2fa998ef223d4d4199c1e40126d6876f13d34e3b6",
            ),
            on_github(
                *_TRAIS,
                "dataset/arxiv_2023/raw/edges.csv.gz",
                sha256="5f2db3fcbbfb34a830622fa62f413254119aec915f105013a6ca3de206b5c090",
            ),
        ),
        nodes=33_868,
        edges=303_379,
        component=(33_441, 302_830),
    ),
)
