from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import Ridge

from support.entries import modules_of
from support.neural import CLASSES, CONTEXT, communities, labelled
from tagboard import Graph

NODES = np.arange(120)


@pytest.fixture(scope="module")
def entry():
    return modules_of("nodeblend")


def encode(method, name, texts):
    """A class's name lies where `communities` puts its nodes."""
    return np.eye(16, dtype=np.float32)[[next(at for at, each in enumerate(CLASSES) if each in text) for text in texts]]


def fitted(entry, graph, train, **params):
    model = entry.model.NodeBlend(**params)
    model.fit(graph, train, labelled(NODES[:0]), replace(CONTEXT, request=encode))
    return model


def accuracy(model, graph, known):
    return (model.classify(graph, NODES, known).argmax(1) == NODES % 4).mean()


def crossing(graph):
    """Every edge now joins two classes."""
    return graph.with_edges((graph.edges + np.array([0, 1])) % graph.num_nodes)


def views_of(entry, graph):
    return entry.views.Views(entry.views.Reader(graph, True, True, np.random.default_rng(0)), graph)


@pytest.mark.parametrize("labels", [0, 4, 60])
@pytest.mark.parametrize("rewired", [lambda graph: graph, crossing], ids=["alike", "unlike"])
def test_it_classifies_with_many_labels_few_or_none_whatever_the_edges_join(entry, labels, rewired):
    graph, train = rewired(communities()), labelled(NODES[:labels])
    assert accuracy(fitted(entry, graph, train), graph, train) > 0.97


@pytest.mark.parametrize("rare_labels", [0, 1])
def test_a_class_that_the_labels_hardly_have_does_not_swallow_the_others(entry, rare_labels):
    whole, nodes = communities(size=600), np.arange(2400)
    noise = np.random.default_rng(0).normal(size=(2400, 16)).astype(np.float32)
    graph = Graph([""] * 2400, [], embeddings={"text": whole.embeddings["text"] + 0.4 * noise})
    common = nodes[nodes % 4 != 3]
    train, asked = labelled(np.append(common[:1500], nodes[3::4][:rare_labels])), common[1500:]
    assert (fitted(entry, graph, train).classify(graph, asked, train).argmax(1) == asked % 4).mean() > 0.8


def test_edges_label_the_nodes_that_have_no_text(entry):
    whole, train, mute = communities(), labelled(NODES[:8]), NODES >= 80
    texts = [text * (not is_mute) for text, is_mute in zip(whole.texts, mute.tolist(), strict=True)]
    graph = Graph(texts, whole.edges, embeddings={"text": np.where(mute[:, None], 1, whole.embeddings["text"])})
    assert accuracy(fitted(entry, graph, train), graph, train) > 0.97
    assert accuracy(fitted(entry, graph, train, use_edges=False), graph, train) < 0.85


def test_edges_are_trusted_only_where_linked_texts_agree(entry):
    scores = np.eye(4)[NODES % 4]
    trust = [
        entry.trust.edge_trust(views_of(entry, graph), scores) for graph in (communities(), crossing(communities()))
    ]
    assert trust == [1, 0]


def test_ridge_is_scikit_learns(entry):
    random = np.random.default_rng(0)
    rows, targets = random.normal(size=(40, 5)), random.normal(size=(40, 3))
    peer = Ridge(alpha=2 * rows.var(axis=0).sum() + 1e-3).fit(rows, targets)
    weights, bias = entry.experts.ridge(rows, targets, 2)
    np.testing.assert_allclose(rows @ weights + bias, peer.predict(rows), atol=1e-5)


def test_diffusion_tends_to_networkxs_personalised_pagerank(entry):
    graph = nx.karate_club_graph()
    adjacency = nx.to_scipy_sparse_array(graph, weight=None)
    found = entry.views.diffuse(adjacency / adjacency.sum(axis=0), np.eye(34)[:, :1], hops=200)
    expected = nx.pagerank(graph, 0.9, {0: 1}, weight=None, tol=1e-12, max_iter=1000)
    np.testing.assert_allclose(found[:, 0], [*expected.values()], atol=1e-8)
