import numpy as np
import pytest
import torch

from support.encoders import graph_with_states, some_texts, tiny_model
from tagboard.contract import Context, Graph, LabelledPairs
from tagboard.models import FineTuned, LastBlock, LMGJoint
from tagboard.models.tuning.features import TunedVectors
from tagboard.models.tuning.open_encoder import OpenEncoder
from tagboard.models.view import GraphView

NODES = np.arange(60)
EDGES = np.concatenate([np.stack([NODES, (NODES + step) % 60], 1) for step in (1, 2)])
PAIRS = np.array([[0, 3], [10, 13], [20, 23], [0, 30], [5, 40], [12, 50]])
QUICK = {"epochs": 2, "tuning_epochs": 1, "tuning_steps": 2, "hidden": 16}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def graph(folder):
    return graph_with_states(folder, some_texts(60, 12), EDGES)


def fitted(model, graph, folder):
    valid = LabelledPairs(PAIRS, np.array([1, 1, 1, 0, 0, 0]), PAIRS, np.array([[0, 3], [1, 4], [2, 5]]))
    torch.manual_seed(0)
    model.fit(graph, valid, Context(0, "cpu", folder, {"text": folder}))
    return model


MODELS = [
    (FineTuned, {}),
    (FineTuned, {"encoder": "gat", "layers": 2}),
    (FineTuned, {"encoder": "propagate", "decoder": "ncnc"}),
    (LMGJoint, {}),
    (LMGJoint, {"common": "hard"}),
    (LMGJoint, {"joined": True, "encoder": "gcn"}),
]


@pytest.mark.parametrize(("kind", "params"), MODELS)
def test_an_answer_depends_on_the_given_graph_alone(graph, folder, kind, params):
    model = fitted(kind(**QUICK | params), graph, folder)
    everyone = np.concatenate([PAIRS, np.stack([NODES, NODES[::-1]], 1)])
    scores = model.score(graph, everyone)[: len(PAIRS)]
    other_texts = model.score(graph_with_states(folder, some_texts(70, 12, seed=1), EDGES), PAIRS)
    assert np.abs(other_texts - scores).min() > 0
    alone = [model.score(graph, pair[None, ::-1])[0] for pair in PAIRS]
    np.testing.assert_allclose(alone, scores, atol=0.02 * scores.std())
    reads_edges = not np.array_equal(model.score(graph.with_edges([]), everyone)[: len(PAIRS)], scores)
    assert reads_edges == (kind is LMGJoint or "encoder" in params)


@pytest.mark.parametrize("common", ["soft", "hard"])
def test_the_last_block_and_the_gnn_both_receive_gradients(graph, folder, common):
    model = fitted(LMGJoint(**QUICK, common=common, encoder="gcn"), graph, folder)
    pretrained = LastBlock(folder, "text").state_dict()
    for name, weight in model.vectors.encoder.state_dict().items():
        assert not torch.equal(weight, pretrained[name]) or name == "output_norm.bias", name  # centring cancels it

    network, view = model.network.train(), GraphView(graph)
    network.decoder.proximity.weight.data.zero_()  # so the only way to the block is through the GNN
    labels = torch.tensor([1.0, 1, 1, 0, 0, 0])
    network.loss(view, network.encode(view, np.unique(PAIRS)), PAIRS, labels).backward()
    assert list(network.embed.encoder.parameters())
    for name, weight in network.named_parameters():
        assert weight.grad.abs().max() > 0, name


def test_a_step_encodes_its_endpoints_only_and_writes_them_back(graph, folder):
    view, block, endpoints = GraphView(graph), LastBlock(folder, "text"), np.array([4, 7])
    vectors = TunedVectors(block, view, 0.1).train()
    vectors.open, before = True, vectors.table.clone()
    block.output_norm.weight.data *= 2
    used = vectors(view, endpoints)
    assert (vectors.table != before).any(1).nonzero().flatten().tolist() == [4, 7]
    torch.testing.assert_close(vectors.table[4] - vectors.table[7], 2 * (before[4] - before[7]), atol=0.2, rtol=0)
    torch.testing.assert_close(used.float(), vectors.table, atol=0, rtol=0.01)


def test_a_shift_of_all_outputs_does_not_set_fresh_rows_apart(graph, folder):
    view, block = GraphView(graph), LastBlock(folder, "text", exact=True)
    vectors = TunedVectors(block, view, 0.1).train()
    vectors.open, before = True, vectors.table.clone()
    block.output_norm.bias.data += 1
    vectors(view, np.array([4, 7]))
    torch.testing.assert_close(vectors.table, before, atol=1e-4, rtol=0)


def test_hard_common_neighbours_are_a_thresholded_count(graph, folder):
    network = fitted(LMGJoint(**QUICK, common="hard", threshold=1), graph, folder).network
    pairs = np.array([[0, 30], [0, 4], [0, 3]])  # no, one and two common neighbours
    term = network.decoder._common(GraphView(graph), None, pairs)
    assert (term != 0).any(1).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("kind", "blocks", "opened"),
    [("electra", 1, {"1"}), ("llama", 1, {"1"}), ("bert", 2, {"0", "1"}), ("bert", "all", {"0", "1", "embeddings"})],
)
def test_other_architectures_and_depths_train_on_the_ordinary_path(tmp_path, kind, blocks, opened):
    folder, graph = tiny_model(tmp_path, kind), Graph(["", *some_texts(59, 12)], EDGES)
    model = fitted(FineTuned(**QUICK, blocks=blocks), graph, folder)
    before, after = OpenEncoder(folder, blocks=None).state_dict(), model.vectors.encoder.state_dict()
    changed = {part for name in before if not torch.equal(before[name], after[name]) for part in name.split(".")}
    assert changed & {"0", "1", "embeddings"} == opened
    assert len(set(model.score(graph, PAIRS))) == len(PAIRS)


def test_both_paths_read_the_same_token(graph, folder):
    nodes = NODES[::-1].copy()
    ordinary = OpenEncoder(folder, 1).eval()(graph, nodes)
    torch.testing.assert_close(LastBlock(folder, "text", exact=True)(graph, nodes), ordinary, atol=0.01, rtol=0)


@pytest.mark.parametrize("params", [{"blocks": 0}, {"common": "medium"}, {"decoder": "ncn"}])
def test_bad_parameters_are_named(params):
    with pytest.raises(ValueError, match=f"`{next(iter(params))}`"):
        LMGJoint(**params)
