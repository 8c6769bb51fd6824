"""A sentence for each term that only the site explains. Those that `report` prints too are in board/wording.py."""

from tagboard.metrics.equations import Axis

FUSION_GAIN = (
    "A fusion entry joins a language model to the edges. Its gain is its lead, in points, over the strongest of "
    "the standard baselines and its own two halves: itself without the language model, and without the edges."
)
HELPS = (
    "The lead, in points, of the entry with a language model that validation picks, over the best without one. Its "
    "95% interval allows for all of those. Where it is not the best entry, it is named."
)
GAINS = "Each Δ is what fusion adds to a measure, beyond the baselines, and higher is always better."
SUITE = "A suite is a fixed set of graphs, and its scores are means over them."
FROM_TEXT = (
    "Costs count from raw text, so they include encoding it and prompting. The cached figure is the fit alone, "
    "with the embeddings at hand. Times depend on the machine."
)
INFERENCE = "The time to answer one query. As a multiple of a plain GCN's time, it depends far less on the machine."
MEASURES: dict[Axis, str] = {
    "ssp": "The score that ranks the board.",
    "mcr": "The score lost when half the edges or words are taken away. A useless model loses none.",
    "fr": "How much the score varies from run to run.",
    "cmt": "The score here after fitting on another graph, with no further fitting.",
    "cmf": "The gap in score between groups of queries, such as those with few and with many edges.",
    "gtce": "Whether the model leans on words and edges that back each other up, from −1 to 1.",
    "for": "Inference time from raw text over a plain GCN's, less 1.",
}
