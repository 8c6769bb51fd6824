"""The reference entries that `--panel` adds: together they say whether a language model is worth it on a graph."""

from tagboard.schema.versions import Task

PANEL: dict[Task, tuple[str, ...]] = {
    "link": (
        *("degree", "ra", "tfidf-mlp", "gcn", "gat", "ncn"),
        *("sbert", "minilm-cosine"),
        *("hybrid", "minilm-gcn", "minilm-lmgjoint-c", "linkboost"),
    ),
    "node": (
        *("tfidf-mlp", "gcn", "gat", "sage"),
        *("sbert", "minilm-cosine"),
        *("hybrid", "minilm-gcn", "nodeblend"),
    ),
}
