import numpy as np
import torch

from support.neural import kite, vectors
from tagboard.models import CosineDecoder, GraphView
from tagboard.models.link_steps import Step


def test_the_ranking_loss_and_its_gradients_are_plain_cross_entropy_over_non_neighbours(monkeypatch):
    monkeypatch.setenv("TAGBOARD_PRECISION", "float32")
    view, h = GraphView(kite()), vectors(kite())
    decoder, edges, rivals = CosineDecoder(8, blocks=2), np.array([(0, 2), (1, 3)]), np.arange(6)
    torch.nn.init.normal_(decoder.of_vector)
    ours = decoder.ranking_loss(decoder.prepare(view, h), Step(view, edges), rivals)

    strangers, state = {0: [1, 5], 1: [0, 4, 5], 2: [4, 5], 3: [4, 5]}, decoder.prepare(view, h)
    rows = [np.array([(u, end) for end in (v, *strangers[u])]) for u, v in [*edges, *edges[:, ::-1]]]
    plain = -torch.stack([decoder.decode(view, state, row).log_softmax(0)[0] for row in rows]).mean()
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each, [h, decoder.roles]) for each in (ours, plain)))
