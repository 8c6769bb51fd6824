"""The shortest kind of entry: nothing to fit, and one line of arithmetic for each pair."""

from numpy.typing import NDArray

from tagboard import Context, Graph, LabelledPairs


class Jaccard:
    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        """There is nothing to learn."""

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        shared = (graph.adjacency[pairs[:, 0]] * graph.adjacency[pairs[:, 1]]).sum(axis=1)
        either = graph.degrees[pairs].sum(axis=1) - shared
        return shared / either.clip(min=1)  # a node may have no edge
