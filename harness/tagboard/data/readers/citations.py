"""The three classic citation graphs."""

from pathlib import Path

import pyarrow.parquet as pq

from tagboard.data.assemble import joined_texts
from tagboard.data.readers.formats import Tables, edge_list, lines

_CORA_CLASSES = (
    "Neural Networks",
    "Rule Learning",
    "Reinforcement Learning",
    "Probabilistic Methods",
    "Theory",
    "Genetic Algorithms",
    "Case Based",
)
_CITESEER_CLASSES = {
    "Agents": "Agents",
    "AI": "Artificial Intelligence",
    "DB": "Databases",
    "HCI": "Human-Computer Interaction",
    "IR": "Information Retrieval",
    "ML": "Machine Learning",
}


def cora(texts: Path, papers: Path, cites: Path) -> Tables:
    fields = [line.removeprefix("Title:").partition(". Abstract:") for line in lines(texts)]
    titles, abstracts = (_without_repeats([row[field].strip() for row in fields]) for field in (0, 2))
    table = pq.ParquetFile(papers).read(["nodeId", "subject"])
    labels = [_CORA_CLASSES[subject] for subject in table["subject"].to_pylist()]
    nodes = {"id": table["nodeId"], "text": joined_texts([titles, abstracts]), "label": labels}
    return nodes, edge_list(cites, separator="\t")


def _without_repeats(values: list[str]) -> list[str]:
    """The source fills a missing field with that of the paper above."""
    return ["" if value == above else value for above, value in zip(["", *values], values, strict=False)]


def citeseer(texts: Path, cites: Path) -> Tables:
    rows = [line.strip() for line in lines(texts)]
    nodes = {"id": rows[0::3], "text": rows[1::3], "label": [_CITESEER_CLASSES[code] for code in rows[2::3]]}
    return nodes, edge_list(cites, separator="\t")
