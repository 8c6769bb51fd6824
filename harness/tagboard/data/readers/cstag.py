"""The CS-TAG collection."""

import json
from pathlib import Path

from tagboard.data.assemble import as_list, joined_texts
from tagboard.data.readers.dgl_files import edge_index
from tagboard.data.readers.formats import Tables, adjacency_lists, numbered, read_columns


def products(table: Path) -> Tables:
    ids, texts, categories, neighbours = read_columns(table, ["node_id", "text", "category", "neighbour"])
    edges = adjacency_lists(ids.to_numpy(), [json.loads(others or "[]") for others in as_list(neighbours)])
    return {"id": ids, "text": joined_texts([texts]), "label": categories}, edges


def citations(table: Path, graph: Path) -> Tables:
    texts = joined_texts(read_columns(table, ["text"]))
    return numbered({"text": texts}, edge_index(graph, len(texts)))
