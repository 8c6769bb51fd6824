"""PubMed's papers on diabetes, with their texts."""

import json
from pathlib import Path

from tagboard.data.catalog.entry import CatalogEntry, Columns, Tables
from tagboard.data.sources import off_branch
from tagboard.schema.dataset import DatasetInfo

# Only refs/pull/1/head reaches this commit, and no branch of TAPE has these files.
_TAPE = ("XiaoxinHe/TAPE", "331e61664be928847af439b27de661eb8f182205")
_CLASSES = {
    "label=1": "Diabetes Mellitus, Experimental",
    "label=2": "Diabetes Mellitus Type 1",
    "label=3": "Diabetes Mellitus Type 2",
}


def read(records: Path, papers: Path, cites: Path) -> Tables:
    from tagboard.data.assemble import joined_texts
    from tagboard.data.catalog.formats.tables import lines

    ids, labels = zip(*(line.split("\t", 2)[:2] for line in lines(papers)[2:]), strict=True)
    listed = json.loads(records.read_bytes())
    by_id = {str(record["PMID"]): record for record in listed if record.get("PMID")}
    by_id = by_id or dict(zip(ids, listed, strict=True))
    if 2 * len(by_id.keys() & set(ids)) < len(ids):
        raise ValueError("most papers have no record with their PMID")
    texts = joined_texts([by_id.get(paper, {}).get(field) for paper in ids] for field in ("TI", "AB"))
    return {"id": ids, "text": texts, "label": [_CLASSES[label] for label in labels]}, read_citations(cites)


def read_citations(cites: Path) -> Columns:
    from tagboard.data.catalog.formats.tables import lines

    rows = [line.replace("paper:", "").split("\t") for line in lines(cites)[2:]]
    return {"source": [row[1] for row in rows], "target": [row[3] for row in rows]}


ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="pubmed",
            title="PubMed",
            description="Papers on diabetes with title and abstract, linked by citation, in three classes.",
            credit="Namata et al. 2012; Sen et al. 2008; texts from He et al. 2024 (TAPE)",
            sources=[f"https://github.com/{_TAPE[0]}"],
            largest_component=True,
        ),
        read,
        (
            off_branch(*_TAPE, "dataset/Pubmed-Diabetes/pubmed.json", blob="5907f2c938f10339f2f2f3a2740824d3c8eee12d"),
            off_branch(
                *_TAPE,
                "dataset/Pubmed-Diabetes/data/Pubmed-Diabetes.NODE.paper.tab",
                blob="99c58208ab8447cee8504f7c9f832112b1fda1e7",
            ),
            off_branch(
                *_TAPE,
                "dataset/Pubmed-Diabetes/data/Pubmed-Diabetes.DIRECTED.cites.tab",
                blob="477ea7c18c80fa404ce0177eddd460c4e845173d",
                sha256="5f8d710649f2808b2ffe73dfe9ab9ce7b06da2ccfe3fd3d6660520a8e4ae2141",
            ),
        ),
        nodes=19_717,
        edges=44_324,
    ),
)
