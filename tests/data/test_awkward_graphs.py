"""Small and awkward graphs go through the whole protocol, or say why not."""

import numpy as np
import pytest

import tagboard
from support.planted import Untrained, dataset_of
from tagboard.data.tasks import obstacles

RING = [(node, (node + step) % 150) for node in range(150) for step in (1, 2)]
LABELS = [f"class {node // 50}" for node in range(150)]
GRAPHS = {
    "150 nodes": (RING, {}),
    "a class of one node": (RING, {"label": ["alone", *LABELS[1:]]}),
    "a hub joined to every node": (RING + [(0, node) for node in range(1, 150)], {}),
    "a star": ([(0, node) for node in range(1, 150)], {}),
    "many components": ([(node, node + 1) for node in range(0, 150, 2)], {}),
    "no text at all": (RING, {"text": [""] * 150}),
    "odd texts": (RING, {"text": ["alpha", "", "NA", "null", "?!"] * 30}),
    "texts of 100,000 words": (RING, {"text": [" ".join(map(str, range(100_000)))] + ["short text here"] * 149}),
}


class Neighbourly(Untrained):
    def score(self, graph, pairs):
        return (graph.adjacency @ graph.adjacency).toarray()[tuple(pairs.T)]

    def classify(self, graph, nodes, known):
        votes = 1 + graph.adjacency[nodes][:, known.nodes] @ np.eye(len(known.class_names))[known.labels]
        return votes / votes.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("task", "metric"), [("link", "mrr_edge"), ("node", "accuracy")])
@pytest.mark.parametrize("name", GRAPHS)
def test_they_are_scored(name, task, metric):
    edges, columns = GRAPHS[name]
    dataset = dataset_of(edges, range(150), **{"label": LABELS} | columns)
    sheet = tagboard.evaluate(Neighbourly, dataset, task=task, runs=1, modality="structure")
    assert (0.1 if edges is RING else 0) < sheet.scores[metric].mean <= 1
    assert sheet.dataset.statistics["nodes"] == 150


def test_they_say_why_not():
    complete = [(u, v) for u in range(8) for v in range(u)]
    reasons = obstacles(dataset_of(complete, label=list("abcdefgh")))
    assert "too dense" in reasons["link"] and "three labelled nodes" in reasons["node"]
