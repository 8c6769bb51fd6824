"""Cora, with its texts."""

from pathlib import Path

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.data.sources import on_github
from tagboard.schema.dataset import DatasetInfo

_LLM4NG = ("jianxiangyu/LLM4NG", "d0d2904329aed3bf9df4ce0b7bea9ef251d2c6d6")
_NEO4J = ("neo4j/graph-data-science-client", "aafe07f527a439ee4371601718a8aeffbda156f7")
_CLASSES = (
    "Neural Networks",
    "Rule Learning",
    "Reinforcement Learning",
    "Probabilistic Methods",
    "Theory",
    "Genetic Algorithms",
    "Case Based",
)


def read(texts: Path, papers: Path, cites: Path) -> Tables:
    import pyarrow.parquet as pq

    from tagboard.data.assemble import joined_texts
    from tagboard.data.catalog.formats.tables import edge_list, lines

    fields = [line.removeprefix("Title:").partition(". Abstract:") for line in lines(texts)]
    titles, abstracts = (_without_repeats([row[field].strip() for row in fields]) for field in (0, 2))
    table = pq.ParquetFile(papers).read(["nodeId", "subject"])
    labels = [_CLASSES[subject] for subject in table["subject"].to_pylist()]
    nodes = {"id": table["nodeId"], "text": joined_texts([titles, abstracts]), "label": labels}
    return nodes, edge_list(cites, separator="\t")


def _without_repeats(values: list[str]) -> list[str]:
    """The source fills a missing field with that of the paper above."""
    return ["" if value == above else value for above, value in zip(["", *values], values, strict=False)]


ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="cora",
            title="Cora",
            description="Machine-learning papers with title and abstract, linked by citation, in seven topics.",
            credit="McCallum et al. 2000; Sen et al. 2008",
            sources=[f"https://github.com/{_LLM4NG[0]}", f"https://github.com/{_NEO4J[0]}"],
            repairs=[
                "276 abstracts and 44 titles that only repeat those of the paper listed above are blanked, "
                "which leaves one paper without text. Scores that use text are therefore not exactly "
                "comparable with those of papers that used the unrepaired file."
            ],
            largest_component=True,
        ),
        read,
        (
            on_github(
                *_LLM4NG,
                "dataset/cora_process/raw_text.txt",
                sha256="2cac9c11a11ec1c06d1e5b6df12668dfb1569dbc4d83a54ba1a38729bff254a6",
            ),
            on_github(
                *_NEO4J,
                "src/graphdatascience/resources/cora/cora_nodes.parquet.gzip",
                sha256="c54c0625af98570287dcb25e9f29e0b229948352a8de1dbf202fa39f36bfe591",
            ),
            on_github(
                *_LLM4NG,
                "dataset/cora_orig/cora.cites.gz",
                sha256="bbbfde6021351d71f93e46c308e99c9cd9755c48f9a990791da1749977a65643",
            ),
        ),
        nodes=2_708,
        edges=5_278,
        component=(2_485, 5_069),
    ),
)
