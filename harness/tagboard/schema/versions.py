"""Versions of what users store, and the names that the protocol fixes."""

from typing import Final, Literal

SCHEMA_VERSION: Final = 2
STANDARD = "standard"

Task = Literal["link", "node"]
TASKS: tuple[Task, ...] = ("link", "node")
METRICS: dict[Task, tuple[str, ...]] = {
    "link": ("mrr_edge", "mrr_hard", "mrr_pool", "hits@50", "hits@100", "auc"),
    "node": ("accuracy", "macro_f1"),
}
HEADLINE: dict[Task, str] = {"link": "mrr_edge", "node": "accuracy"}
RUNS = 5
