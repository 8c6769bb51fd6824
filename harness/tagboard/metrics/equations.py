"""Equations 1-7 of the fusion-aware evaluation paper. A positive gain always favours fusion."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal

type Axis = Literal["ssp", "mcr", "fr", "cmt", "cmf", "gtce", "for"]
AXES: tuple[Axis, ...] = ("ssp", "mcr", "fr", "cmt", "cmf", "gtce", "for")
type Profile = dict[Axis, float | None]

# Far below the range of any axis: FR, a variance of fractions, spans about 1e-5.
_EPSILON = 1e-15


def gain_over_highest(fused: float, baselines: Sequence[float]) -> float:
    """Eq. 1, where higher is better."""
    return fused - max(baselines)


def gain_under_lowest(fused: float, baselines: Sequence[float]) -> float:
    """Eq. 2, where lower is better."""
    return min(baselines) - fused


def mean_degradation(clean: float, corrupted: Sequence[float]) -> float:
    """Eq. 3 with equal weights: MCR."""
    return fmean(clean - score for score in corrupted)


def robustness_gain(fused: float, graph_side: Sequence[float], text_side: Sequence[float]) -> float:
    """Eq. 4, on MCR values. Each side counts half, whatever the number of its baselines."""
    return (fmean(graph_side) + fmean(text_side)) / 2 - fused


def overhead_ratio(cost: float, gnn_cost: float) -> float:
    """Eq. 5: FOR."""
    return cost / gnn_cost - 1


def trade_off_profile(gains: Mapping[Axis, float | None], overhead: float | None) -> Profile:
    """Eq. 6: the six gains and -FOR, so that higher is better on every axis. None where one is missing."""
    return {axis: gains.get(axis) for axis in AXES} | {"for": None if overhead is None else 0.0 - overhead}


def normalised(profiles: Sequence[Profile]) -> list[Profile]:
    """Eq. 7: each axis scaled to [0, 1] over the profiles that have it."""
    scaled: list[Profile] = [dict.fromkeys(AXES) for _ in profiles]
    for axis in AXES:
        known = {index: value for index, profile in enumerate(profiles) if (value := profile[axis]) is not None}
        low, high = min(known.values(), default=0), max(known.values(), default=0)
        for index, value in known.items():
            scaled[index][axis] = (value - low) / (high - low + _EPSILON)
    return scaled
