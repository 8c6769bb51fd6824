"""Small graphs for the tests of the neural methods."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from tagboard.contract import Context, Graph, LabelledNodes, LabelledPairs

CONTEXT = Context(seed=0, device="cpu", scratch=Path())
CLASSES = ["red", "green", "blue", "grey"]


def kite():
    """0 and 1 share the neighbours 2 and 3; 4 hangs on 0, and 5 is isolated."""
    return Graph([""] * 6, [(0, 2), (0, 3), (1, 2), (1, 3), (2, 3), (0, 4)])


def vectors(graph, width=8):
    torch.manual_seed(0)
    return torch.randn(graph.num_nodes, width, requires_grad=True)


def communities(seed=0, size=30):
    """Node i is of class i % 4, which its words, its embedding and all its edges follow."""
    random = np.random.default_rng(seed)
    labels = np.arange(4 * size) % 4
    texts = [" ".join(f"{CLASSES[label]}{word}" for word in random.integers(12, size=10)) for label in labels]
    edges = 4 * random.integers(size, size=(12 * size, 2)) + random.integers(4, size=(12 * size, 1))
    embeddings = (np.eye(16)[labels] + 0.1 * random.normal(size=(4 * size, 16))).astype(np.float32)
    return Graph(texts, edges, embeddings={"text": embeddings})


def labelled(nodes, names=CLASSES):
    return LabelledNodes(np.asarray(nodes), np.asarray(nodes) % 4, names)


def hold_out(graph, every=6):
    """The graph less some edges, and those with as many pairs that join two classes."""
    held = np.arange(len(graph.edges)) % every == 0
    positives = graph.edges[held]
    pairs = np.concatenate([positives, (positives + np.array([0, 1])) % graph.num_nodes])
    labels = (np.arange(len(pairs)) < len(positives)).astype(np.int64)
    rows = np.arange(len(pairs)).reshape(2, -1).T
    return graph.with_edges(graph.edges[~held]), LabelledPairs(pairs, labels, pairs, rows)


def fitted(make, *arguments, setting="standard", **params):
    torch.manual_seed(0)
    model = make(**params)
    model.fit(*arguments, replace(CONTEXT, setting=setting))
    return model
