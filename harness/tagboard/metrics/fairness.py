"""CMF: gaps in mean outcome between groups of queries. A query's group is a number, -1 for none."""

import numpy as np
from numpy.typing import NDArray

from tagboard.metrics.intervals import half_width

LOW, HIGH = 0, 1


def low_and_high(values: NDArray) -> NDArray:
    """LOW at or below the 1/3 quantile, HIGH above the 2/3 quantile."""
    lower, upper = np.quantile(values, [1 / 3, 2 / 3])
    return np.select([values <= lower, values > upper], [LOW, HIGH], -1)


def group_means(outcomes: NDArray, groups: NDArray) -> NDArray:
    """[..., groups] from outcomes [..., queries]."""
    return np.stack([outcomes[..., groups == group].mean(axis=-1) for group in range(groups.max() + 1)], axis=-1)


def gap_with_margin(first: NDArray, second: NDArray) -> tuple[float, float]:
    """The difference of two groups' means, and half the width of its 95% interval."""
    variance = first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second)
    return float(first.mean() - second.mean()), half_width(variance, min(len(first), len(second)) - 1)
