"""All that an entry needs."""

from tagboard.contract.graph import Graph
from tagboard.contract.model import Context, LabelledNodes, LabelledPairs, LinkPredictor, NodeClassifier
from tagboard.contract.token_states import TokenStates
from tagboard.contract.words import WORD_COLUMNS, count_words, split_words

__all__ = [
    "WORD_COLUMNS",
    "Context",
    "Graph",
    "LabelledNodes",
    "LabelledPairs",
    "LinkPredictor",
    "NodeClassifier",
    "TokenStates",
    "count_words",
    "split_words",
]
