"""The GCN epoch against PyG, and NCN, NCNC, SEAL and BUDDY, on Cora and one thread.

The last four have no peer here: their authors' programs need torch_sparse.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from plain_gcn import GCN
from timing import Row, seconds
from torch.nn import functional

import tagboard
from tagboard.models import BUDDY, NCN, NCNC, SEAL, NeuralLinkPredictor, NodeModel, make_features
from tagboard.schema.entries import find_entry

CONTEXT = tagboard.Context(seed=0, device="cpu", scratch=Path(os.devnull))
CLASSIC_WORDS = 1433  # as in the Cora that PyG and the authors of NCN load
EPOCHS = 100


def timed_fit(model: Any, *arguments: Any) -> float:
    torch.manual_seed(0)
    return seconds(lambda: model.fit(*arguments, CONTEXT), repeats=1)


def gcn_epoch(cora: tagboard.Dataset) -> Row:
    graph, split = cora.graph, cora.node_split()
    train, valid = (tagboard.LabelledNodes(n, cora.labels[n], cora.class_names) for n in (split.train, split.valid))
    model = NodeModel(max_words=CLASSIC_WORDS, epochs=EPOCHS, patience=EPOCHS, check_every=1)
    timed_fit(NodeModel(epochs=1), graph, train, valid)  # the first fit pays for imports and word counts
    ours = timed_fit(model, graph, train, valid)
    our_accuracy = (model.classify(graph, valid.nodes, train).argmax(1) == valid.labels).mean()

    x = torch.tensor(make_features("words", graph, 1, max_words=CLASSIC_WORDS).inputs(graph).toarray())
    edge_index, labels = torch.tensor(graph.edge_index), torch.tensor(train.labels)
    peer = GCN(CLASSIC_WORDS, len(cora.class_names))
    optimizer = torch.optim.Adam(peer.parameters(), lr=0.005, weight_decay=5e-4)
    start, accuracy = time.perf_counter(), 0.0
    for _ in range(EPOCHS):
        optimizer.zero_grad()
        functional.cross_entropy(peer.train()(x, edge_index)[train.nodes], labels).backward()
        optimizer.step()
        with torch.no_grad():
            guesses = peer.eval()(x, edge_index).argmax(1).numpy()
        accuracy = max(accuracy, (guesses[valid.nodes] == valid.labels).mean())
    theirs = time.perf_counter() - start
    note = f"best validation accuracy {our_accuracy:.1%} against {accuracy:.1%}"
    return Row(
        "GCN epoch with validation, Cora nodes", ours / EPOCHS, "PyG GCNConv", theirs / EPOCHS, goal=8, note=note
    )


def link_rows(cora: tagboard.Dataset, kind: type[NeuralLinkPredictor]) -> Iterator[Row]:
    name, split = kind.__name__, cora.link_split(0)
    graph, valid = cora.for_links.graph.with_edges(split.train), split.validation()
    timed_fit(kind(epochs=1), graph, valid)  # loads the compiled loops
    epochs = 10
    epoch = timed_fit(kind(epochs=epochs, check_every=epochs), graph, valid) / epochs
    yield Row(f"{name} epoch, Cora, default settings", epoch, note=f"{len(split.train):,} edges, a negative for each")
    model = kind(**find_entry(name.lower()).manifest.table("link").params)
    fit = timed_fit(model, graph, valid)
    start = time.perf_counter()
    mrr = valid.mrr(lambda pairs: model.score(graph, pairs))
    scoring = time.perf_counter() - start
    yield Row(f"{name} fit, the entry's settings", fit, note=f"validation mrr_edge {mrr:.1%}")
    yield Row(f"{name} scoring {len(valid.ranking_pairs):,} pairs", scoring)


def rows() -> Iterator[Row]:
    torch.set_num_threads(1)
    cora = tagboard.load("cora")
    yield gcn_epoch(cora)
    for kind in (NCN, NCNC, SEAL, BUDDY):
        yield from link_rows(cora, kind)
