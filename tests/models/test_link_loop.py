from itertools import combinations

import numpy as np
import pytest
import torch

from support.neural import communities, fitted, hold_out
from tagboard.contract import Graph
from tagboard.models import LinkNetwork, NeuralLinkPredictor
from tagboard.models.link_loop import mean_log_rank
from tagboard.models.link_steps import LinkTraining, batches, draw_negatives


class Spy(LinkNetwork):
    chunk_size = 7

    def __init__(self):
        super().__init__()
        self.weight, self.steps, self.chunks = torch.nn.Parameter(torch.ones(())), [], []

    def encode(self, view, endpoints=None):
        return endpoints

    def decode(self, view, state, pairs):
        self.chunks.append(len(pairs))
        return self.weight * view.tensor(pairs[:, 0])

    def loss(self, view, state, pairs, labels):
        self.steps.append((view.adjacency.toarray(), state, pairs, labels.numpy() == 1))
        return super().loss(view, state, pairs, labels)


class Spied(NeuralLinkPredictor):
    def build(self, graph, context):
        return Spy()


@pytest.mark.parametrize("hide_edges", [True, False])
def test_an_epoch_predicts_each_edge_once_and_hides_just_that_batch(hide_edges):
    graph, valid = hold_out(communities())
    steps = fitted(Spied, graph, valid, epochs=1, hide_edges=hide_edges).network.steps
    for seen, endpoints, pairs, positive in steps:
        expected = graph.adjacency.toarray()
        assert not expected[*pairs[~positive].T].any()
        expected[*pairs[positive].T] = expected[*pairs[positive].T[::-1]] = not hide_edges
        assert (seen == expected).all()
        assert endpoints.tolist() == sorted(set(pairs.ravel()))
    predicted = np.concatenate([pairs[positive] for _, _, pairs, positive in steps])
    assert sorted(predicted.tolist()) == graph.edges.tolist()


def test_scoring_goes_in_chunks_and_keeps_the_order():
    graph, valid = hold_out(communities())
    model = fitted(Spied, graph, valid, epochs=0)
    assert model.score(graph, valid.pairs[:16]).tolist() == valid.pairs[:16, 0].tolist()
    assert model.network.chunks == [7, 7, 2]
    assert model.score(graph, valid.pairs[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("edges", "settings", "sizes"),
    [
        (100, {}, [25] * 4),
        (1_000_000, {}, [65_536] * 4),
        (100, {"batch_size": 10}, [10] * 10),
        (100, {"batch_size": 10, "steps": 3}, [10] * 3),
        (100, {"batch_size": 1024}, [25] * 4),
        (100, {"batch_size": 1024, "hide_edges": False}, [100]),
    ],
)
def test_batch_sizes(edges, settings, sizes):
    made = batches(np.zeros((edges, 2)), LinkTraining(**settings), np.random.default_rng(0))
    assert list(map(len, made)) == sizes


def test_negatives_keep_one_end_and_are_never_edges():
    graph = Graph([""] * 4, [pair for pair in combinations(range(4), 2) if pair != (0, 3)])
    drawn = draw_negatives(graph, np.array([[0, 1]]), 100, np.random.default_rng(0))
    assert set(map(tuple, drawn.tolist())) == {(0, 3)}


def test_mean_log_rank_counts_ties_as_half():
    scores, labels = np.array([5, 2, 3, 2, 1]), np.array([1, 1, 0, 0, 0])
    assert mean_log_rank(scores, labels) == pytest.approx((np.log(1) + np.log(2.5)) / 2)
