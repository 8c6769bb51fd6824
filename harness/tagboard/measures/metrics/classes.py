"""Metrics of the likeliest class."""

from numpy.typing import NDArray

from tagboard.measures.metrics.metric import Metric
from tagboard.metrics.classification import macro_f1
from tagboard.tasks.truth import Labels


def _predictions(metric: Metric, truth: Labels, answers: NDArray) -> dict[str, NDArray]:
    predicted = answers[truth.places].argmax(axis=1)
    return {"label": truth.labels, "predicted": predicted, "accuracy": (predicted == truth.labels) * 1.0}


METRICS = (
    Metric("accuracy", Labels, _predictions),
    Metric("macro_f1", Labels, _predictions, lambda columns: macro_f1(columns["label"], columns["predicted"])),
)
