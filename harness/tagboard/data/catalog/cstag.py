"""The CS-TAG collection."""

import json
from pathlib import Path

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.data.sources import unpinned
from tagboard.schema.dataset import DatasetInfo

_CSTAG = "https://huggingface.co/datasets/Sherirto/CSTAG"


def read_products(table: Path) -> Tables:
    from tagboard.data.assemble import as_list, joined_texts
    from tagboard.data.catalog.formats.tables import adjacency_lists, read_columns

    ids, texts, categories, neighbours = read_columns(table, ["node_id", "text", "category", "neighbour"])
    edges = adjacency_lists(ids.to_numpy(), [json.loads(others or "[]") for others in as_list(neighbours)])
    return {"id": ids, "text": joined_texts([texts]), "label": categories}, edges


def read_citations(table: Path, graph: Path) -> Tables:
    from tagboard.data.assemble import joined_texts
    from tagboard.data.catalog.formats.dgl import edge_index
    from tagboard.data.catalog.formats.tables import numbered, read_columns

    texts = joined_texts(read_columns(table, ["text"]))
    return numbered({"text": texts}, edge_index(graph, len(texts)))


def _amazon(name: str, goods: str, nodes: int) -> CatalogEntry:
    info = DatasetInfo(
        name=name.lower(),
        title=name,
        description=f"Amazon {goods}, linked when bought or viewed together and labelled by category.",
        credit="Yan et al. 2023 (CS-TAG)",
        sources=[_CSTAG],
        largest_component=True,
    )
    return CatalogEntry(info, read_products, (unpinned(f"{_CSTAG}/resolve/main/{name}/{name}.csv"),), nodes=nodes)


ENTRIES = (
    _amazon("History", "history books with title and description", 41_551),
    _amazon("Photo", "photography products with a review each", 48_362),
    CatalogEntry(
        DatasetInfo(
            name="citationv8",
            title="CitationV8",
            description="Papers from DBLP with title and abstract, linked by citation, without labels.",
            credit="Yan et al. 2023 (CS-TAG); Tang et al. 2008",
            sources=[_CSTAG],
            largest_component=True,
        ),
        read_citations,
        tuple(unpinned(f"{_CSTAG}/resolve/main/CitationV8/Citation-2015.{suffix}") for suffix in ("csv", "pt")),
        nodes=1_106_759,
        component=(1_084_224, 6_099_084),
        tasks=("link",),
    ),
)
