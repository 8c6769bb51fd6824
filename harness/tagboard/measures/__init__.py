"""The measures. Each asks a fitted model its own questions, and turns the runs' answers into figures."""

from tagboard.measures import consistency, cost, fairness, reproducibility, robustness, scores, transfer
from tagboard.measures.measure import Measure

# In the order in which they ask.
MEASURES: tuple[Measure, ...] = (
    scores.Scores(),
    transfer.CrossModalTransfer(),
    robustness.MultiChannelRobustness(),
    reproducibility.FusionReproducibility(),
    consistency.GraphTextConsistency(),
    fairness.CrossModalFairness(),
    cost.FusionOverhead(),
)
