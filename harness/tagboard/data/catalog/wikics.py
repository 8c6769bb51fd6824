"""Wiki-CS: adjacency lists in one JSON file, and tokenised articles in another."""

import json
from pathlib import Path

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.data.sources import on_github
from tagboard.schema.dataset import DatasetInfo

_WIKICS = ("pmernyei/wiki-cs-dataset", "f5207315d649377f936edb66d7d93f5342f01d81")


def read(data: Path, metadata: Path) -> Tables:
    from tagboard.data.assemble import joined_texts
    from tagboard.data.catalog.formats.tables import adjacency_lists

    graph, about = json.loads(data.read_bytes()), json.loads(metadata.read_bytes())
    articles = about["nodes"]
    ids = [article["id"] for article in articles]
    titles = [article["title"].replace("_", " ") for article in articles]
    texts = joined_texts([titles, [" ".join(article["tokens"]) for article in articles]])
    nodes = {"id": ids, "text": texts, "label": [about["labels"][str(label)] for label in graph["labels"]]}
    return nodes, adjacency_lists(ids, [[ids[other] for other in others] for others in graph["links"]])


ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="wikics",
            title="Wiki-CS",
            description="Wikipedia articles on computer science, joined by their hyperlinks, in ten branches.",
            credit="Mernyei and Cangea 2020",
            license="MIT (the repository); CC BY-SA (Wikipedia's texts)",
            sources=[f"https://github.com/{_WIKICS[0]}"],
            repairs=["Its twenty node splits give way to Tagboard's 60 / 20 / 20 split."],
            largest_component=True,
        ),
        read,
        (
            on_github(*_WIKICS, "dataset/data.json", blob="f1b743119df1a7a3bca449039c54034ae623a756"),
            on_github(*_WIKICS, "dataset/metadata.json", blob="e5057f935e3f6ec40b59e8987ed79ec6d16312cf"),
        ),
        nodes=11_701,
    ),
)
