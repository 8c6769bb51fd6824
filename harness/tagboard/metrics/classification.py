"""Node metrics."""

import numpy as np
from numpy.typing import NDArray


def macro_f1(labels: NDArray, predicted: NDArray) -> float:
    """The mean F1 over the classes that occur among the labels or the predictions."""
    classes = max(labels.max(), predicted.max()) + 1
    right = np.bincount(labels[labels == predicted], minlength=classes)
    occurrences = np.bincount(labels, minlength=classes) + np.bincount(predicted, minlength=classes)
    return float(np.mean(2 * right[occurrences > 0] / occurrences[occurrences > 0]))
