"""Versions of what users store, and the names that the protocol fixes."""

from typing import Final, Literal

SCHEMA_VERSION: Final = 1
PROTOCOL_VERSION = 1

Task = Literal["link", "node"]
TASKS: tuple[Task, ...] = ("link", "node")
METRICS: dict[Task, tuple[str, ...]] = {
    "link": ("mrr_edge", "mrr_hard", "mrr_pool", "hits@50", "hits@100", "auc"),
    "node": ("accuracy", "macro_f1"),
}
HEADLINE: dict[Task, str] = {"link": "mrr_edge", "node": "accuracy"}
# Robustness and transfer take many passes, so for links they use the pool alone.
QUICK_METRIC: dict[Task, str] = {"link": "auc", "node": "accuracy"}
RUNS = 5
