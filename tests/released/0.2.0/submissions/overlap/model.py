"""Shared words and neighbours, with nothing to fit."""

import numpy as np


class Model:
    def __init__(self, use_edges=True, use_encoder=False):
        self.use_edges, self.use_encoder = use_edges, use_encoder

    def fit(self, graph, *given):
        pass

    def features(self, graph):
        own = graph.embeddings["text"] if self.use_encoder else graph.word_counts
        return own + graph.adjacency @ own if self.use_edges else own

    def score(self, graph, pairs):
        rows = self.features(graph)
        return (rows[pairs[:, 0]] * rows[pairs[:, 1]]).sum(axis=1)

    def classify(self, graph, nodes, known):
        rows, members = self.features(graph), np.eye(len(known.class_names))[known.labels]
        votes = np.abs((rows[nodes] @ rows[known.nodes].T) @ (members / members.sum(axis=0))) + 1e-9
        return votes / votes.sum(axis=1, keepdims=True)
