"""Wiki-CS: adjacency lists in one JSON file, and tokenised articles in another."""

import json
from pathlib import Path

from tagboard.data.assemble import joined_texts
from tagboard.data.readers.formats import Tables, adjacency_lists


def read(data: Path, metadata: Path) -> Tables:
    graph, about = json.loads(data.read_bytes()), json.loads(metadata.read_bytes())
    articles = about["nodes"]
    ids = [article["id"] for article in articles]
    titles = [article["title"].replace("_", " ") for article in articles]
    texts = joined_texts([titles, [" ".join(article["tokens"]) for article in articles]])
    nodes = {"id": ids, "text": texts, "label": [about["labels"][str(label)] for label in graph["labels"]]}
    return nodes, adjacency_lists(ids, [[ids[other] for other in others] for others in graph["links"]])
