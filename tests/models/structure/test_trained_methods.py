from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score
from torch.nn import functional
from torch_geometric.nn import GCNConv, SortAggregation

from support.planted import communities
from tagboard import Context, Graph, models
from tagboard.models.view import GraphView

SMALL = {
    "DeepWalk": {"width": 16, "epochs": 2},
    "Node2Vec": {"width": 16, "epochs": 2, "p": 2, "q": 0.5},
    "LINE": {"width": 32, "epochs": 2},
    "SEAL": {"hidden": 8, "nodes_per_hop": 10, "epochs": 3, "batch_size": 32, "learning_rate": 0.01},
    "BUDDY": {"hidden": 16, "epochs": 16, "learning_rate": 0.02},
    "ELPH": {"hidden": 16, "epochs": 16, "learning_rate": 0.02},
}
CONTEXT = Context(0, "cpu", Path())


@pytest.fixture(scope="module")
def task():
    dataset = communities(nodes=300, edges_per_node=4)
    split = dataset.link_split(0)
    return Graph(dataset.for_links.texts, split.train), split.validation()


def fitted(name, task):
    torch.manual_seed(0)
    model = getattr(models, name)(**SMALL[name])
    model.fit(*task, CONTEXT)
    return model


@pytest.mark.parametrize("name", SMALL)
def test_it_finds_planted_links_and_answers_each_pair_on_its_own(name, task):
    (graph, valid), model = task, fitted(name, task)
    scores = model.score(graph, valid.pairs)
    assert roc_auc_score(valid.labels, scores) > 0.85
    np.testing.assert_allclose(model.score(graph, valid.pairs[:7, ::-1]), scores[:7], atol=1e-4)
    without_edges = model.score(graph.with_edges([]), valid.pairs)
    assert roc_auc_score(valid.labels, without_edges) < 0.8


def test_embeddings_take_in_new_edges_and_keep_the_fitted_vectors(task):
    (graph, _), model = task, fitted("DeepWalk", task)
    before = model.vectors(graph)
    stranger = int((before @ before[0]).argmin())
    moved = [(stranger, neighbour) for neighbour in graph.adjacency[[0]].indices]
    after = model.vectors(graph.with_edges([*graph.edges, *moved]))
    assert after[0] @ after[stranger] > before[0] @ before[stranger] + 0.5
    assert (model.vectors(graph) == before).all()
    with pytest.raises(ValueError, match="inductive = false"):
        model.score(Graph("abc", [(0, 1)]), np.array([(0, 2)]))


@torch.no_grad()
def test_seal_equals_dgcnn_built_from_the_layers_of_torch_geometric(task):
    graph, valid = task
    torch.manual_seed(0)
    network = models.SEAL(hidden=8, nodes_per_hop=15).build(graph, CONTEXT).eval()
    view, pairs = GraphView(graph), valid.pairs[::20]
    words, subgraphs = network.encode(view), network.extract(graph, pairs)
    sizes = np.diff(subgraphs.bounds)
    assert sizes.min() < network.pool < sizes.max()

    edge_index = torch.tensor(np.stack(subgraphs.adjacency.nonzero())).long()
    x, outputs = words[subgraphs.nodes] + network.labels[subgraphs.labels], []
    for weight, bias in zip([torch.eye(8), *(each.weight for each in network.maps)], network.biases, strict=True):
        layer = GCNConv(8, len(bias))
        layer.load_state_dict({"lin.weight": weight, "bias": bias.normal_(std=0.1)})
        x = layer(x, edge_index).tanh()
        outputs.append(x)
    batch = torch.arange(len(pairs)).repeat_interleave(torch.tensor(sizes))
    x = SortAggregation(network.pool)(torch.cat(outputs, 1), batch)[:, None]
    x = functional.conv1d(x, network.per_node.weight[:, None], network.per_node.bias, stride=25).relu()
    kernel = network.per_window.weight.view(32, 5, 16).transpose(1, 2)
    x = functional.conv1d(functional.max_pool1d(x, 2), kernel, network.per_window.bias).relu()
    expected = network.head(x.transpose(1, 2).flatten(1)).squeeze(1)
    np.testing.assert_allclose(network.decode(view, words, pairs), expected, atol=1e-5)


def test_the_sketch_decoder_gets_no_count_that_is_zero_for_every_edge(task):
    graph, _ = task
    counts = models.Sketches(graph, hashes=4096, registers=4096).distance_counts(graph.edges)
    telling = np.abs(counts.mean(axis=0)) > 0.2
    assert models.SketchDecoder(4).columns == np.flatnonzero(telling).tolist()
