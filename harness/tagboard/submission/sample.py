"""The graph that `check` uses: a part of the built-in one, small enough for the slowest entry."""

from functools import cache

import numpy as np

from tagboard.data import store
from tagboard.data.assemble import assemble
from tagboard.data.dataset import Dataset
from tagboard.schema.dataset import DatasetInfo

_CLASSES, _NODES_PER_CLASS, _WORDS = 4, 75, 24
_ODD_NODES = 4


@cache
def sample_dataset() -> Dataset:
    """The best-linked nodes of the largest classes, with short texts. A few lose their text, a few their edges."""
    whole = store.load("scipy-api")
    by_degree = np.argsort(-whole.graph.degrees, kind="stable")
    largest = np.argsort(-np.bincount(whole.labels[whole.labels >= 0]), kind="stable")[:_CLASSES]
    nodes = np.sort(
        np.concatenate([by_degree[whole.labels[by_degree] == label][:_NODES_PER_CLASS] for label in largest])
    )
    edges = whole.edges[np.isin(whole.edges, nodes[_ODD_NODES:]).all(axis=1)]
    texts = [" ".join(whole.texts[node].split()[:_WORDS]) for node in nodes]
    labels = [whole.class_names[label] for label in whole.labels[nodes]]
    # As on real graphs, some texts name their class. An entry that looks only for those would seem not to read.
    texts[::10] = [f"{label}: {text}" for label, text in zip(labels[::10], texts[::10], strict=True)]
    texts[-_ODD_NODES:] = [""] * _ODD_NODES
    ids = np.array(whole.ids)
    node_columns = {"id": ids[nodes].tolist(), "text": texts, "label": labels}
    edge_columns = {"source": ids[edges[:, 0]].tolist(), "target": ids[edges[:, 1]].tolist()}
    return assemble(DatasetInfo(name="scipy-api-sample"), node_columns, edge_columns)[0]
