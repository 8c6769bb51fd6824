"""Citeseer, with its texts."""

from pathlib import Path

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.data.sources import off_branch
from tagboard.schema.dataset import DatasetInfo

# Only refs/pull/1/head reaches this commit, and no branch of TAPE has these files.
_TAPE = ("XiaoxinHe/TAPE", "331e61664be928847af439b27de661eb8f182205")
_CLASSES = {
    "Agents": "Agents",
    "AI": "Artificial Intelligence",
    "DB": "Databases",
    "HCI": "Human-Computer Interaction",
    "IR": "Information Retrieval",
    "ML": "Machine Learning",
}


def read(texts: Path, cites: Path) -> Tables:
    from tagboard.data.catalog.formats.tables import edge_list, lines

    rows = [line.strip() for line in lines(texts)]
    nodes = {"id": rows[0::3], "text": rows[1::3], "label": [_CLASSES[code] for code in rows[2::3]]}
    return nodes, edge_list(cites, separator="\t")


ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="citeseer",
            title="Citeseer",
            description="Computer-science papers with title and abstract, linked by citation, in six fields.",
            credit="Giles et al. 1998; Sen et al. 2008",
            sources=[f"https://github.com/{_TAPE[0]}"],
            repairs=["335 citations that name a paper without text are dropped, as are self-citations."],
            largest_component=True,
        ),
        read,
        (
            off_branch(
                *_TAPE,
                "dataset/CiteSeer-Orig/citeseer_texts.txt",
                blob="aca503ae9caa4eab17781daad18b552dedfbed5d",
                sha256="9070723640766aaa09875ce72397a4325feecac968ed9fb44152820b651f1f17",
            ),
            off_branch(
                *_TAPE,
                "dataset/CiteSeer-Orig/citeseer.cites",
                blob="84a67da4e52da6164f68dba8dccbacbbfb891dcc",
                sha256="cd9730630eaaa745058c2cd2cce6b9afb79ca71278a479aebec55f4cf5eb7f30",
            ),
        ),
        nodes=3_186,
        edges=4_225,
        component=(1_946, 3_359),
    ),
)
