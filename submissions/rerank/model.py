"""A cheap model shortlists the graph's nodes, and a cross-encoder re-orders the shortlist."""

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Context, Graph, LabelledPairs

WEIGHTS = (0.002, 0.005, 0.02, 1)  # of the cross-encoder's score beside the cosine; validation picks one


class Rerank:
    def __init__(self, shortlist: int = 20, words: int = 32) -> None:
        self.shortlist, self.words = shortlist, words

    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        self.context = context
        parts = self.parts(graph, valid.ranking_pairs)
        self.weight = max(WEIGHTS, key=lambda weight: valid.mrr(lambda pairs: blend(*parts, weight)))

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        return blend(*self.parts(graph, pairs), self.weight)

    def parts(self, graph: Graph, pairs: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        cosines, listed = self.nearest(graph, pairs)
        if self.context.setting != "new-nodes":  # elsewhere a pair's ends come in no order
            listed |= self.nearest(graph, pairs[:, ::-1])[1]
        texts = [sorted(" ".join(graph.texts[end].split()[: self.words]) for end in pair) for pair in pairs[listed]]
        return cosines, listed, self.context.rank("ranker", texts)

    def nearest(self, graph: Graph, pairs: NDArray) -> tuple[NDArray, NDArray]:
        """Each pair's cosine, and whether its second end is on the first's shortlist.

        The shortlist is taken over the graph's nodes. One taken over the batch would depend on the other queries.
        """
        vectors = graph.embeddings["text"]
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines, listed = np.zeros(len(pairs)), np.zeros(len(pairs), bool)
        order = np.argsort(pairs[:, 0])
        nodes, starts = np.unique(pairs[order, 0], return_index=True)
        for node, rows in zip(nodes, np.split(order, starts[1:]), strict=False):
            to_all = vectors @ vectors[node]
            cosines[rows] = to_all[pairs[rows, 1]]
            to_all[node] = -np.inf
            shortlist = np.argpartition(-to_all, min(self.shortlist, len(to_all) - 1))[: self.shortlist]
            listed[rows] = np.isin(pairs[rows, 1], shortlist)
        return cosines, listed


def blend(cosines: NDArray, listed: NDArray, ranked: NDArray, weight: float) -> NDArray:
    scores = cosines.copy()
    scores[listed] = 3 + np.arctan(cosines[listed] + weight * ranked)  # above every cosine
    return scores
