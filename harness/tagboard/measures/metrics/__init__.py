"""The metrics, by the kind of truth that each reads. A setting's usual ones are those of its kind, in this order."""

import re
from collections.abc import Iterable
from dataclasses import replace

from tagboard.errors import TagboardError, did_you_mean
from tagboard.measures.metrics import classes, neighbours, pairs
from tagboard.measures.metrics.metric import Metric

METRICS: tuple[Metric, ...] = (
    *pairs.METRICS,
    *neighbours.METRICS,
    *classes.METRICS,
)


def find_metric(name: str) -> Metric:
    """One with a cut-off, such as `hits@50`, takes any other too."""
    for metric in METRICS:
        if metric.name == name:
            return metric
    family, _, cutoff = name.partition("@")
    for metric in METRICS:
        if metric.name.startswith(f"{family}@") and re.fullmatch(r"[1-9][0-9]{0,8}", cutoff):
            return replace(metric, name=name)
    known = list(dict.fromkeys(re.sub(r"@\d+", "@K", metric.name) for metric in METRICS))
    raise TagboardError(f"Unknown metric '{name}'.{did_you_mean(name, known)} Choose from {', '.join(known)}.")


def usual_metrics(truth: type) -> list[str]:
    return [metric.name for metric in METRICS if metric.truth is truth and metric.usual]


def in_order(names: Iterable[str]) -> list[str]:
    families = [metric.name.partition("@")[0] for metric in METRICS]
    return sorted(set(names), key=lambda name: (families.index(name.partition("@")[0]), len(name), name))
