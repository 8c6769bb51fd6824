import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from support.neural import communities, fitted, hold_out, labelled
from tagboard.contract import Graph
from tagboard.models import NCNC, LinkModel, NodeModel

VECTORS = [
    *({"encoder": name} for name in ("none", "gcn", "gat", "sage", "gin", "hlgnn")),
    {"features": "text", "encoder": "none"},
    {"encoder": "gcn", "beside": "text"},
]
DECODERS = [{"encoder": "propagate", "decoder": name} for name in ("ncn", "ncnc", "neognn")]


def without_text(graph):
    return Graph([""] * graph.num_nodes, graph.edges, embeddings={"text": 0 * graph.embeddings["text"]})


@pytest.mark.parametrize("parts", VECTORS + DECODERS, ids=str)
def test_a_link_model_learns_and_answers_each_pair_from_the_graph_it_is_handed(parts):
    model = fitted(LinkModel, *hold_out(communities()), hidden=32, epochs=20, learning_rate=0.01, **parts)
    graph, test = hold_out(communities(seed=1))
    scores = model.score(graph, test.pairs)
    assert roc_auc_score(test.labels, scores) > 0.9
    alone = [model.score(graph, pair[None, ::-1].copy())[0] for pair in test.pairs[::10]]
    np.testing.assert_allclose(alone, scores[::10], atol=1e-4)
    edgeless, textless = (model.score(other, test.pairs) for other in (graph.with_edges([]), without_text(graph)))
    assert np.isfinite([edgeless, textless]).all()
    assert np.allclose(edgeless, scores) == (parts["encoder"] == "none")
    assert not np.allclose(textless, scores)


@pytest.mark.parametrize("parts", VECTORS, ids=str)
def test_a_node_model_learns_and_answers_from_the_graph_it_is_handed(parts):
    train, nodes = labelled(range(60)), np.arange(120)
    model = fitted(NodeModel, communities(), train, labelled(range(60, 80)), epochs=30, **parts)
    graph = communities(seed=1)
    answers = model.classify(graph, nodes, train)
    assert (answers.argmax(1) == nodes % 4).mean() > 0.95
    edgeless = model.classify(graph.with_edges([]), nodes, train)
    assert np.allclose(edgeless, answers, atol=0) == (parts["encoder"] == "none")
    assert not np.allclose(model.classify(without_text(graph), nodes, train), answers)


def test_the_same_seed_gives_the_same_scores():
    graph, valid = hold_out(communities())
    first, second = (fitted(NCNC, graph, valid, hidden=16, epochs=2).score(graph, valid.pairs) for _ in range(2))
    assert (first == second).all()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"features": "bert"}, r"declare \[encoders.bert\]"),
        ({"encoder": "gnc"}, "No graph encoder 'gnc'"),
        ({"decoder": "dot"}, "No decoder 'dot'"),
        ({"encoder": "gat", "hidden": 30}, "multiple"),
        ({"hiden": 8}, "hiden"),
    ],
)
def test_a_wrong_parameter_is_named(params, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fitted(LinkModel, *hold_out(communities()), **params)
