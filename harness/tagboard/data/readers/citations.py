"""The three classic citation graphs."""

import json
from pathlib import Path

import pyarrow.parquet as pq

from tagboard.data.assemble import joined_texts
from tagboard.data.readers.formats import Columns, Tables, edge_list, lines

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
_PUBMED_CLASSES = {
    "label=1": "Diabetes Mellitus, Experimental",
    "label=2": "Diabetes Mellitus Type 1",
    "label=3": "Diabetes Mellitus Type 2",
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


def pubmed(records: Path, papers: Path, cites: Path) -> Tables:
    ids, labels = zip(*(line.split("\t", 2)[:2] for line in lines(papers)[2:]), strict=True)
    listed = json.loads(records.read_bytes())
    by_id = {str(record["PMID"]): record for record in listed if record.get("PMID")}
    by_id = by_id or dict(zip(ids, listed, strict=True))
    if 2 * len(by_id.keys() & set(ids)) < len(ids):
        raise ValueError("most papers have no record with their PMID")
    texts = joined_texts([by_id.get(paper, {}).get(field) for paper in ids] for field in ("TI", "AB"))
    return {"id": ids, "text": texts, "label": [_PUBMED_CLASSES[label] for label in labels]}, pubmed_edges(cites)


def pubmed_edges(cites: Path) -> Columns:
    rows = [line.replace("paper:", "").split("\t") for line in lines(cites)[2:]]
    return {"source": [row[1] for row in rows], "target": [row[3] for row in rows]}
