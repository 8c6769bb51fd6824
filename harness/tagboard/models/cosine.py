"""A decoder that scores many pairs by one matrix product, and so can train against hundreds of rivals per edge."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tagboard.models.decoders import PairDecoder, pair_product
from tagboard.models.layers import for_training
from tagboard.models.link_steps import Step
from tagboard.models.sparse import gather
from tagboard.models.view import GraphView

SHARPNESS = 10.0
"""The logit of a cosine of 1 when training starts."""
HASTE = 5.0
"""Adam moves each weight by about one learning rate a step, which is too slow for a few lone ones."""
ROLES = 32
MAX_CORRECTED = 4096
"""Edges of a step that the correction trains on."""


class CosineState(NamedTuple):
    vectors: Tensor
    """z, then r."""
    popularity: Tensor
    """b, [n, 1]."""
    of_correction: Any


class CosineDecoder(PairDecoder):
    """Σ w_i z_ui z_vi + Σ ±r_uj r_vj + b_u + b_v, plus the logit of a `correction` if there is one.

    z is h with each of its `blocks` at unit length, and w starts equal, which gives their mean cosine. The roles r
    are linear in z, and half of them count negatively, so that unlike nodes can link. b is linear in h and,
    if `degrees`, in the node's log degree and in whether it has no edge. The correction reads the first
    `corrected_width` columns of h.
    """

    signs: Tensor

    def __init__(
        self,
        width: int,
        blocks: int = 1,
        degrees: bool = True,
        correction: PairDecoder | None = None,
        corrected_width: int | None = None,
    ) -> None:
        super().__init__()
        self.correction, self.corrected_width = correction, corrected_width
        self.weight = nn.Parameter(torch.full((blocks, width // blocks), 1 / blocks))
        self.gates = nn.Parameter(torch.zeros(blocks, 1))
        self.roles = nn.Parameter(0.03 * torch.randn(width, ROLES))
        self.register_buffer("signs", torch.tensor([1.0, -1.0]).repeat(ROLES // 2))
        self.of_vector = nn.Parameter(torch.zeros(width, 1))
        self.of_degree = nn.Parameter(torch.zeros(2, 1)) if degrees else None

    def prepare(self, view: GraphView, h: Tensor, *for_correction: Tensor) -> CosineState:
        blocks = h.unflatten(1, self.weight.shape)
        z = (blocks * (torch.linalg.vecdot(blocks, blocks) + 1e-6).rsqrt()[..., None]).flatten(1)
        popularity, corrected = h @ self.of_vector, None
        if self.of_degree is not None:
            degrees = view.tensor(np.stack([np.log1p(view.degrees), view.degrees == 0], 1))
            popularity = popularity + degrees @ (2 * HASTE * self.of_degree)
        if self.correction:
            corrected = self.correction.prepare(view, h[:, : self.corrected_width].contiguous(), *for_correction)
        return CosineState(torch.cat([z, z @ self.roles], 1), popularity, corrected)

    def decode(self, view: GraphView, state: CosineState, pairs: NDArray) -> Tensor:
        logits = self._similarity(state, pairs) + state.popularity[view.tensor(pairs), 0].sum(1)
        return logits + self.correction.decode(view, state.of_correction, pairs) if self.correction else logits

    def ranking_loss(self, state: CosineState, step: Step, rivals: NDArray) -> Tensor:
        """Cross-entropy of each edge's far end among the rivals that are no neighbours of its near end."""
        view, edges, similarity = step.view, step.edges, self._similarity(state, step.edges)
        if step.candidates is None:
            edges, similarity = np.concatenate([edges, edges[:, ::-1]]), similarity.repeat(2)
        anchors, slots = np.unique(edges[:, 0], return_inverse=True)
        near = view.cached("edges and loops", lambda: GraphView(view.graph).normalized.matrix)
        columns, rows = near[rivals][:, anchors].nonzero()
        totals, shares = _LogSumExp.apply(
            gather(state.vectors, anchors) * self._weights(),
            gather(state.vectors, rivals),
            state.popularity[view.tensor(rivals), 0],
            (view.tensor(rows), view.tensor(columns)),
        )
        own = similarity + gather(state.popularity, edges[:, 1]).squeeze(1)
        loss = functional.softplus(gather(totals[:, None], slots).squeeze(1) - own).mean()
        if not self.correction:
            return loss
        # Told from a rival that is drawn by its chance under the cosine, an edge's logit is what the cosine lacks.
        chosen = torch.randperm(len(edges))[:MAX_CORRECTED].numpy()
        bounds = shares[view.tensor(slots[chosen])].cumsum(1)
        drawn = torch.searchsorted(bounds, torch.rand_like(bounds[:, -1:]) * bounds[:, -1:]).cpu().numpy()
        pairs = np.concatenate([edges[chosen], np.column_stack([edges[chosen, 0], rivals[drawn]])])
        labels = view.tensor(np.arange(len(pairs)) < len(chosen)).float()
        return loss + self.correction.loss(view, state.of_correction, pairs, labels)

    def _weights(self) -> Tensor:
        return SHARPNESS * torch.cat([(self.weight * (HASTE * self.gates).exp()).flatten(), self.signs])

    def _similarity(self, state: CosineState, pairs: NDArray) -> Tensor:
        return pair_product(state.vectors, pairs) @ self._weights()


class _LogSumExp(torch.autograd.Function):
    """Each row's log Σ exp, and its softmax, for a bᵀ + bias without the `barred` cells. It keeps one such matrix."""

    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, bias: Tensor, barred: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        a, b = for_training(a), for_training(b)
        logits = (a @ b.T).float().add_(bias)
        logits[barred] = -1e4
        top = logits.amax(1)
        # The floor keeps shares clear of subnormal numbers, on which processors crawl.
        shares = logits.sub_(top[:, None]).clamp_(min=-40).softmax(1)
        ctx.save_for_backward(a, b, shares)
        ctx.mark_non_differentiable(shares)
        ctx.set_materialize_grads(False)
        return top - shares.amax(1).log(), shares

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: None) -> tuple[Tensor, Tensor, Tensor, None]:
        a, b, shares = ctx.saved_tensors
        cheap, column = shares.to(a.dtype), gradient[:, None]
        return (cheap @ b).float() * column, (cheap.T @ (a * column).to(a.dtype)).float(), gradient @ shares, None
