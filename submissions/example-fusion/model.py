"""A fusion model whose halves are itself with one parameter changed."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from tagboard import Context, Graph, LabelledNodes
from tagboard.contract.words import fold_columns


class SmoothedRegression:
    def __init__(self, features: str, hops: int) -> None:
        """`features` is "words", or the name of an encoder in submission.toml."""
        self.features, self.hops = features, hops

    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        self.class_names, self.regression = list(train.class_names), regress(self.vectors(graph), train)

    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        vectors = self.vectors(graph)
        # Under transfer, `known` holds a few nodes of another graph's classes.
        regression = self.regression if list(known.class_names) == self.class_names else regress(vectors, known)
        probabilities = np.zeros((len(nodes), len(known.class_names)))
        probabilities[:, regression.classes_] = regression.predict_proba(vectors[nodes])
        return probabilities

    def vectors(self, graph: Graph) -> NDArray | csr_array:
        """Each node's text, averaged `hops` times with its neighbours'."""
        x = (
            fold_columns(graph.word_counts, 4096).log1p()
            if self.features == "words"
            else graph.embeddings[self.features]
        )
        for _ in range(self.hops):
            x = (graph.adjacency + eye_array(graph.num_nodes)) @ normalize(x)
        return normalize(x)


def regress(vectors: NDArray | csr_array, labelled: LabelledNodes) -> LogisticRegression:
    return LogisticRegression(C=10, max_iter=1000).fit(vectors[labelled.nodes], labelled.labels)
