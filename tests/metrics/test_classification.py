import numpy as np
import pytest
from sklearn.metrics import f1_score

from tagboard.metrics.classification import macro_f1


@pytest.mark.parametrize("size", [3, 12, 500])
def test_macro_f1_equals_scikit_learn_also_when_classes_are_absent(size):
    labels, predicted = np.random.default_rng(size).integers(0, 8, (2, size))
    assert macro_f1(labels, predicted) == pytest.approx(f1_score(labels, predicted, average="macro"))
