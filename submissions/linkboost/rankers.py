"""Two learners with one ranking loss: log(1 + Σ weight × exp(rival's score - edge's score))."""

import lightgbm
import numpy as np
import torch
from contests import Contests
from numpy.typing import NDArray
from scipy.special import softmax
from torch import nn

BATCH = 64


def _log_weights(contests: Contests) -> NDArray:
    """With these added to the scores, the loss is a softmax cross-entropy whose right answer comes first."""
    return np.log(np.pad(contests.weights, [(0, 0), (1, 0)], constant_values=1).clip(1e-30))


class Trees:
    def __init__(self, contests: Contests, trees: int, leaves: int, seed: int) -> None:
        offsets = _log_weights(contests)

        def gradient_and_curvature(scores: NDArray, _: lightgbm.Dataset) -> tuple[NDArray, NDArray]:
            gradient = softmax(scores.reshape(offsets.shape).astype(np.float32) + offsets, axis=1)
            curvature = gradient * (1 - gradient) + 1e-6
            gradient[:, 0] -= 1
            return gradient.ravel(), curvature.ravel()

        settings = {
            "objective": gradient_and_curvature,
            "num_leaves": leaves,
            "learning_rate": 0.08,
            "feature_fraction": 0.25,
            "lambda_l2": 20,
            "min_sum_hessian_in_leaf": 2,
            "max_bin": 63,
            "bin_construct_sample_cnt": 20_000,
            "force_col_wise": True,
            "deterministic": True,
            "seed": seed,
            "verbose": -1,
        }
        rows = lightgbm.Dataset(contests.features.reshape(offsets.size, -1))
        self.booster = lightgbm.train(settings, rows, trees)

    def __call__(self, features: NDArray) -> NDArray:
        return np.asarray(self.booster.predict(features))


class Network:
    """A small MLP. It adds up many weak signs smoothly, where trees need many steps."""

    def __init__(self, contests: Contests, epochs: int, width: int, device: str) -> None:
        rows = contests.features.reshape(-1, contests.features.shape[2])
        self.centre, self.scale, self.device = rows.mean(axis=0), rows.std(axis=0) + 1e-3, device
        self.layers = nn.Sequential(
            nn.Linear(rows.shape[1], width), nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 1)
        ).to(device)
        features, offsets = self._inputs(contests.features), torch.from_numpy(_log_weights(contests)).to(device)
        batches = [batch for _ in range(epochs) for batch in torch.randperm(len(features)).split(BATCH)]
        optimizer = torch.optim.AdamW(self.layers.parameters(), weight_decay=0.5, fused=True)
        for step, batch in enumerate(batches):
            done = (step + 1) / (len(batches) + 1)
            optimizer.param_groups[0]["lr"] = 0.005 * min(10 * done, 1 - done)
            scores = self.layers(features[batch]).squeeze(2) + offsets[batch]
            optimizer.zero_grad()
            (scores.logsumexp(dim=1) - scores[:, 0]).mean().backward()
            optimizer.step()

    def _inputs(self, features: NDArray) -> torch.Tensor:
        return torch.from_numpy((features - self.centre) / self.scale).to(self.device)

    @torch.no_grad()
    def __call__(self, features: NDArray) -> NDArray:
        return self.layers(self._inputs(features)).squeeze(1).cpu().numpy()


class Ranker:
    """The network, and a third of the trees if there are any. It maps [..., features] to scores."""

    def __init__(self, network: Network, trees: Trees | None) -> None:
        self.network, self.trees = network, trees

    def __call__(self, features: NDArray) -> NDArray:
        rows = features.reshape(-1, features.shape[-1])
        scores = (self.trees(rows) + 2 * self.network(rows)) / 3 if self.trees else self.network(rows)
        return scores.reshape(features.shape[:-1])
