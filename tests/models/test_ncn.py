import numpy as np
import pytest
import torch

from support.neural import kite, vectors
from tagboard.contract import Graph
from tagboard.models import CommonNeighbourSum, GraphView, NCNCDecoder, NCNDecoder


def eager(decoder):
    """Lifts an untrained decoder's logits to where completion weights are far from 0 and 1."""
    torch.nn.init.constant_(decoder.head[-1].bias, 2.8)
    return decoder.eval()


def test_the_sum_runs_over_the_common_neighbours():
    view, h, part = GraphView(kite()), vectors(kite()), CommonNeighbourSum(8).eval()
    lifted, nothing = h + part.of_node(h), torch.zeros(8)
    expected = part.of_sum(torch.stack([nothing, lifted[2] + lifted[3], nothing, lifted[0]]))
    ours = part(h, view.common_neighbours(np.array([[1, 4], [0, 1], [5, 0], [4, 2]])))
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), h) for each in (ours, expected)))


def test_a_neighbour_of_one_end_counts_by_the_chance_of_its_missing_link():
    view, h, decoder = GraphView(kite()), vectors(kite()), eager(NCNCDecoder(8))

    def chance(u, v):
        q = torch.sigmoid(4.3 * (NCNDecoder.decode(decoder, view, h, np.array([[u, v]])) - 2.8)).item()
        return 0.75 * q / (0.75 * q + 1 - q)

    expected = [
        [0, 0, 1, 1, chance(1, 4), 0],
        [chance(0, 1), 0, chance(2, 4), chance(3, 4), 0, 0],
        [0, 0, chance(2, 4), chance(3, 4), 0, 0],  # 0-4 is an edge, and no node links to itself
    ]
    weights = decoder.completed_neighbours(view, h, np.array([[0, 1], [4, 1], [0, 4]]))
    np.testing.assert_allclose(weights.toarray(), expected, atol=1e-5)
    assert chance(1, 4) > 0.01


@pytest.mark.parametrize("training", [True, False])
def test_a_sample_of_a_hubs_neighbours_stands_for_them_all(training):
    star = Graph([""] * 1002, [(0, leaf) for leaf in range(2, 1002)])
    torch.manual_seed(0)
    view, h, decoder = GraphView(star), torch.ones(1002, 8), eager(NCNCDecoder(8)).train(training)
    pairs = np.array([[0, 1]] * 200)
    sampled = decoder.completed_neighbours(view, h, pairs)
    decoder.sample_in_training = decoder.sample_in_scoring = 1000
    whole = decoder.completed_neighbours(view, h, pairs)
    assert sampled.nnz < whole.nnz / 5
    assert sampled.sum() == pytest.approx(whole.sum(), rel=0.1)


def test_the_warm_up_skips_completion_in_training_only():
    view, h, decoder = GraphView(kite()), vectors(kite()), eager(NCNCDecoder(8, warm_up=1))

    def completes():
        pairs = np.array([[4, 1]])
        return not torch.equal(decoder.decode(view, h, pairs), NCNDecoder.decode(decoder, view, h, pairs))

    assert completes()
    decoder.train()
    assert [completes(), completes()] == [False, True]
