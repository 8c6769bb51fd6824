"""The settings of the measures, which both the questions and the factsheet state."""

from tagboard.schema.factsheet import Corruption
from tagboard.schema.manifest import Modality

RATES = (0.2, 0.5, 0.8)
MCR_RATE = 0.5
REACHING: dict[Modality, list[Corruption]] = {
    "structure": ["drop_edge", "drop_node"],
    "gnn": ["drop_edge", "drop_node", "mask_text"],
    "text": ["mask_text"],
    "fusion": ["drop_edge", "drop_node", "mask_text"],
}
EXPLANATION_METHOD = "occlusion by thirds: words ranked by their use among neighbours, neighbours by TF-IDF cosine"
