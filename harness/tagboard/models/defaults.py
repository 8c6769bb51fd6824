"""The parameters that a manifest leaves out. They follow the graph, since a user's graph gets no tuning.

The constants were chosen on validation data of Cora, `mathlib`, `attack` and a part of `arxiv-titles`.
"""

import math
from typing import Any

from tagboard.contract import Context, Graph, LabelledNodes

SMALL_GRAPH_EDGES = 6_000
FEW_LABELS_A_CLASS = 50
MAX_SHARED_BATCH = 16_384
MANY_WORDS = 16_384


def is_small_and_standard(graph: Graph, context: Context) -> bool:
    """There a model keeps its paper's recipe, so that its score can be set beside the paper's."""
    return context.setting == "standard" and len(graph.edges) <= SMALL_GRAPH_EDGES


def for_shared_negatives(graph: Graph, sparse: bool) -> dict[str, Any]:
    """For a link model. More edges overfit less, so they get less dropout and larger steps."""
    size = math.sqrt(max(len(graph.edges), 1) / 20_000)
    dropout = _clip(0.3 / size, 0.1, 0.6)
    return {
        "negatives": "shared",
        "decoder": "cosine",
        "hidden": 128,
        "layers": 1,
        "jump": True,
        "max_words": MANY_WORDS,
        "input_dropout": dropout if sparse else dropout / 3,
        "feature_dropout": 0.1,
        "dropout": 0.05,
        "learning_rate": _clip(0.006 * size, 0.005, 0.02),
        "epochs": 40,
        "patience": 6,
        "batch_size": MAX_SHARED_BATCH,
        "steps": _clip(math.ceil(len(graph.edges) / MAX_SHARED_BATCH), 4, 8),
    }


def for_nodes(graph: Graph, train: LabelledNodes, context: Context, sparse: bool, edges: bool) -> dict[str, Any]:
    """For a node model, which may read `edges`."""
    per_class = max(len(train.nodes), 1) / len(train.class_names)
    dropout = _clip(0.5 * (5_000 / max(len(train.nodes), 1)) ** 0.25, 0.2, 0.8)
    params = {"input_dropout": dropout if sparse else dropout / 2, "learning_rate": 0.01, "weight_decay": 5e-5}
    if per_class < FEW_LABELS_A_CLASS:
        # A few validation nodes say too little about when to stop.
        few = {"weight_decay": 5e-4, "epochs": 100, "patience": 100, "jump": True}
        return params | few | {"self_training": min(1, 8 / per_class), "smoothing": 2 if edges else 0}
    if is_small_and_standard(graph, context):
        return params
    return params | {"jump": True, "averaging": 0.9, "max_words": MANY_WORDS}


def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
