"""Training examples: a hidden edge against rivals that stand for the 500 that `mrr_edge` draws."""

from typing import NamedTuple

import numpy as np
from evidence import Evidence
from numpy.typing import NDArray
from spaces import BLOCK

from tagboard import Graph

NEGATIVES_PER_END = 250
RIVALS_PER_END = 14
CANDIDATES = 2560
STRUCTURE_WEIGHT = 0.5
"""Of the walks between two nodes, beside their cosines, in the rough score."""


class Contests(NamedTuple):
    features: NDArray
    """[edges, 1 + rivals, features]: the edge, then its rivals."""
    weights: NDArray
    """[edges, rivals]: how many uniform negatives each rival stands for."""


def draw_contests(evidence: Evidence, whole: Graph, edges: NDArray, rng: np.random.Generator) -> Contests:
    """`edges` are in the graph `whole`, and hidden from `evidence`."""
    ends = edges.ravel()
    drawn = [_draw_rivals(evidence, ends[start : start + BLOCK], rng) for start in range(0, len(ends), BLOCK)]
    others, weights = (np.concatenate(part).reshape(len(edges), -1) for part in zip(*drawn, strict=True))
    kept = ends.repeat(others.shape[1] // 2).reshape(others.shape)
    weights *= (others != kept) & (whole.adjacency[kept.ravel(), others.ravel()] == 0).reshape(others.shape)
    rivals = np.where(weights[..., None] > 0, np.stack([kept, others], axis=2), edges[:, None])
    pairs = np.concatenate([edges[:, None], rivals], axis=1)
    rows, features = map(np.concatenate, zip(*evidence.in_chunks(pairs.reshape(-1, 2)), strict=True))
    return Contests(features[rows.argsort()].reshape(*pairs.shape[:2], -1), weights)


def _draw_rivals(evidence: Evidence, ends: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Nearly all uniform negatives are easy, so draw mostly from those with a high rough score."""
    num_nodes = evidence.graph.num_nodes
    candidates = rng.choice(num_nodes, min(num_nodes, CANDIDATES), replace=False)
    rough = sum(space.cosines_with(candidates)(ends) for space in evidence.spaces)
    if evidence.use_edges:
        spread = evidence.spread
        rough += STRUCTURE_WEIGHT * np.log1p(num_nodes * (spread[ends] @ spread @ spread[candidates].T).toarray())
    ranks, lengths = stratified_ranks(len(candidates), len(ends), RIVALS_PER_END, rng)
    weights = np.tile(lengths * NEGATIVES_PER_END / len(candidates), (len(ends), 1)).astype(np.float32)
    return candidates[np.take_along_axis(np.argsort(-rough, axis=1), ranks, axis=1)], weights


def stratified_ranks(length: int, rows: int, count: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Cuts a ranking into ever longer stretches. Returns a rank from each, [rows, count], and their lengths."""
    cuts = np.rint(np.geomspace(4, length + 4, count + 1) - 4).astype(int)
    lengths = np.diff(cuts)
    return (cuts[:-1] + rng.random((rows, count)) * lengths).astype(int).clip(max=length - 1), lengths
