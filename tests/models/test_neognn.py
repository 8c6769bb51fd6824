import numpy as np
import pytest
import torch

from support.neural import kite, vectors
from tagboard.models import GraphView, NeoDecoder, neognn

PAIRS = np.array([[0, 1], [1, 4], [5, 2]])


@pytest.mark.parametrize("rows_at_once", [4, 100])
def test_the_overlap_equals_the_dense_formula(rows_at_once, monkeypatch):
    monkeypatch.setattr(neognn, "ROWS_AT_ONCE", rows_at_once)
    view, h, decoder = GraphView(kite()), vectors(kite()), NeoDecoder(8).eval()
    adjacency = torch.tensor(view.adjacency.toarray())
    reach = adjacency + 0.1 * adjacency @ adjacency
    by_edge = decoder.of_edge(reach.reshape(-1, 1)).view(6, 6) * (reach > 0)
    weighted = reach * decoder.of_node(by_edge.sum(0)[:, None].asinh()).T
    ours = decoder.overlap(view, decoder.prepare(view, h), PAIRS).squeeze(1)
    torch.testing.assert_close(ours, (weighted @ weighted.T)[*PAIRS.T], atol=1e-7, rtol=1e-4)


def test_the_answer_mixes_two_probabilities_and_the_loss_sums_all_three():
    view, h, decoder = GraphView(kite()), vectors(kite()), NeoDecoder(8).eval()
    decoder.mixture.data = torch.tensor([[1.0], [3.0]]).log()
    state, labels = decoder.prepare(view, h), torch.tensor([1.0, 0, 0])
    structural = decoder.of_overlap((100 * decoder.overlap(view, state, PAIRS)).log1p()).squeeze(1).sigmoid()
    learned = decoder.of_vectors.decode(view, h, PAIRS).sigmoid()
    mixed = 0.25 * structural + 0.75 * learned
    torch.testing.assert_close(decoder.decode(view, state, PAIRS).sigmoid(), mixed)
    losses = [torch.nn.functional.binary_cross_entropy(each, labels) for each in (structural, learned, mixed)]
    torch.testing.assert_close(decoder.loss(view, state, PAIRS, labels), sum(losses))
