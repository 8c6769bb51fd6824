import pytest
import torch
from torch import nn

from tagboard.models.link_steps import LinkTraining
from tagboard.models.training import Training, train


class Walker(nn.Module):
    """Under a constant gradient, Adam moves it by one learning rate a step."""

    def __init__(self):
        super().__init__()
        self.position = nn.Parameter(torch.zeros(()))

    def losses(self):
        yield -sum(self.parameters())


def test_training_stops_early_and_returns_to_the_best_epoch():
    walker = Walker()
    history = train(
        walker, walker.losses, lambda: -abs(walker.position.item() - 3), Training(learning_rate=1, patience=2)
    )
    assert history == pytest.approx([-2, -1, 0, -1, -2], abs=1e-4)
    assert walker.position.item() == pytest.approx(3)
    assert not walker.training


def test_the_link_loop_waits_out_a_stall():
    walker = Walker()
    scores = iter([1] + [0] * 20 + [2] + [0] * 99)  # one for every two epochs
    train(walker, walker.losses, scores.__next__, LinkTraining(learning_rate=1, averaging=0))
    assert walker.position.item() == pytest.approx(44, abs=1e-3)


def test_the_average_is_validated_and_kept_but_not_trained_on():
    walker = Walker()
    history = train(walker, walker.losses, walker.position.item, Training(3, learning_rate=1, averaging=0.5))
    assert history == pytest.approx([1, (0.5 + 2) / 1.5, (0.25 + 1 + 3) / 1.75])
    assert walker.position.item() == history[-1]


def test_a_module_can_set_its_own_rate():
    walker = Walker()
    walker.slow = Walker()
    walker.slow.learning_rate = 0.1
    train(walker, walker.losses, lambda: 0, Training(1, learning_rate=1, check_every=5))
    assert (walker.position.item(), walker.slow.position.item()) == pytest.approx((1, 0.1))


def test_a_loss_that_is_not_finite_says_what_to_change():
    walker = Walker()
    with pytest.raises(FloatingPointError, match="lower `learning_rate`"):
        train(walker, lambda: [walker.position.log()], lambda: 0, Training())
