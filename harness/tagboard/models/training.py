"""What the link loop and the node loop share: Adam, early stopping, and the one checkpoint."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Training:
    epochs: int = 100
    learning_rate: float = 0.003
    """A module with a `learning_rate` attribute of its own trains at that rate instead."""
    weight_decay: float = 0.0
    patience: int = 20
    """Stop after this many epochs with no better validation score. None counts while a module has `warm_up` left."""
    check_every: int = 1
    """Epochs between two validations."""
    averaging: float = 0.0
    """Validate and keep a moving average of the weights, which decays by this factor a step."""


def train(
    network: nn.Module, losses: Callable[[], Iterable[Tensor]], validate: Callable[[], float], settings: Training
) -> list[float]:
    """Takes a step on each of an epoch's `losses()`, and leaves the network at its best `validate()`.

    Returns the validation scores.
    """
    groups = _parameter_groups(network, settings.learning_rate)
    optimizer = torch.optim.Adam(groups, weight_decay=settings.weight_decay, fused=True)
    average = _MovingAverage([weight for group in groups for weight in group["params"]], settings.averaging)
    history: list[float] = []
    best_epoch, best_score, best_state = 0, -math.inf, _state(network)
    last_warm_up_epoch = 0
    for epoch in range(1, settings.epochs + 1):
        network.train()
        if any(getattr(module, "warm_up", 0) for module in network.modules()):
            last_warm_up_epoch = epoch
        for loss in losses():
            if not math.isfinite(loss.item()):
                raise FloatingPointError(f"The loss is {loss.item()} in epoch {epoch}: lower `learning_rate`.")
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            average.update()
        if epoch % settings.check_every and epoch < settings.epochs:
            continue
        network.eval()
        with torch.no_grad(), average.in_place():
            history.append(validate())
            if history[-1] >= best_score:
                best_epoch, best_score, best_state = epoch, history[-1], _state(network)
        if epoch - max(best_epoch, last_warm_up_epoch) >= max(settings.patience, 1):
            break
    network.load_state_dict(best_state, strict=False)
    network.eval()
    return history


class _MovingAverage:
    def __init__(self, weights: list[Tensor], decay: float) -> None:
        self.decay, self.steps = decay, 0
        self.pairs = [(weight, weight.detach().clone()) for weight in weights] if decay else []

    @torch.no_grad()
    def update(self) -> None:
        self.steps += 1
        share = (1 - self.decay) / (1 - self.decay**self.steps)  # the initial weights get none
        for weight, mean in self.pairs:
            mean.lerp_(weight, share)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        self._swap()
        yield
        self._swap()

    def _swap(self) -> None:
        for weight, mean in self.pairs:
            weight.data, mean.data = mean.data, weight.data


def _parameter_groups(network: nn.Module, default_rate: float) -> list[dict[str, Any]]:
    rates = dict.fromkeys(network.parameters(), default_rate)
    for module in network.modules():
        if (own_rate := getattr(module, "learning_rate", None)) is not None:
            rates |= dict.fromkeys(module.parameters(), own_rate)
    return [
        {"lr": rate, "params": [weight for weight, own in rates.items() if own == rate and weight.requires_grad]}
        for rate in dict.fromkeys(rates.values())
    ]


def _state(network: nn.Module) -> dict[str, Tensor]:
    """A copy of all that training changes."""
    return {
        name: tensor.detach().clone()
        for name, tensor in network.state_dict(keep_vars=True).items()
        if tensor.requires_grad or not isinstance(tensor, nn.Parameter)
    }
