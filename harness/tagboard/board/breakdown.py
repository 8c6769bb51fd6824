"""Where one entry wins and loses against another: their paired difference within groups of test queries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from tagboard.board.contrasts import paired
from tagboard.board.measures import Contestant
from tagboard.metrics.significance import Difference


@dataclass(frozen=True)
class Slice:
    attribute: str
    """class, degree or text length."""
    group: str
    queries: int
    """Counted once if every run asks them."""
    first: float
    second: float
    difference: Difference | None
    """First less second. Its interval does not allow for the number of slices."""


def breakdown(first: Contestant, second: Contestant, class_names: Sequence[str] = ()) -> list[Slice]:
    """Of the headline metric, on the runs that both have. Classes whose names are not known go by number."""
    pairs = list(zip(first.answered, second.answered, strict=False))
    if not pairs:
        return []
    class_names = class_names or first.sheet.dataset.class_names
    shared, metric = first.sheet.split.shared, first.metric
    slices = []
    for attribute, group, members in _groups([ours for ours, _ in pairs], class_names):
        runs = [(ours[metric][kept], theirs[metric][kept]) for (ours, theirs), kept in zip(pairs, members, strict=True)]
        if runs := [run for run in runs if len(run[0])]:
            sizes = [len(ours) for ours, _ in runs]
            means = (fmean(float(run[side].mean()) for run in runs) for side in (0, 1))
            difference = paired([ours - theirs for ours, theirs in runs], shared)
            slices.append(
                Slice(attribute, group, sizes[0] if shared else sum(sizes), next(means), next(means), difference)
            )
    return slices


def _groups(runs: Sequence[dict[str, NDArray]], class_names: Sequence[str]) -> Iterator[tuple[str, str, list[NDArray]]]:
    """Each group, with a mask of its queries in each run."""
    if "label" in runs[0]:
        for label in np.unique(np.concatenate([run["label"] for run in runs])):
            name = class_names[label] if class_names else f"class {label}"
            yield "class", name, [run["label"] == label for run in runs]
    for attribute, column, unit in (("degree", "degree", ""), ("text length", "words", " words")):
        if column not in runs[0]:
            continue
        values = np.concatenate([run[column] for run in runs])
        # Thirds, cut as the fairness measure cuts them. Ties can leave fewer, and one group says nothing.
        thirds = np.quantile(values, [1 / 3, 2 / 3]).searchsorted(values)
        if thirds.min() == thirds.max():
            continue
        for third in np.unique(thirds):
            low, high = int(values[thirds == third].min()), int(values[thirds == third].max())
            name = f"{low:,}–{high:,}" if low < high else f"{low:,}"
            yield attribute, name + unit, [(low <= run[column]) & (run[column] <= high) for run in runs]
