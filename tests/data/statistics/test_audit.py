import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from support.planted import communities, dataset_of
from tagboard.data.statistics import audit, statistics


def test_near_duplicates_across_the_cut_equal_scikit_learn(monkeypatch):
    monkeypatch.setattr(audit, "_PRODUCTS_AT_ONCE", 500)
    texts = list(communities(nodes=100).texts)
    for copy, original in ((99, 3), (90, 79), (85, 40), (81, 82), (7, 8)):  # only three cross the cut
        texts[copy] = texts[original] + " common1"
    dataset = dataset_of([(0, 1)], range(100), text=texts, time=[None, *range(99)])
    vectors = TfidfVectorizer(token_pattern=r"\w+").fit_transform(texts)
    expected = np.mean((vectors[80:] @ vectors[:80].T).toarray().max(axis=1) >= 0.9)
    assert statistics(dataset)["near_duplicates_across_cut"] == pytest.approx(expected) == 0.15
    assert "15% of the newest nodes" in " ".join(audit.audit_warnings(dataset))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("{node}. Category: {label}", "The label stands in the text: 100% of the texts name their own class, and 0%"),
        ("{node}. Is it birds, rocks or tools?", ""),
        ("Journal article", "97% of the texts repeat"),
    ],
)
def test_warnings(text, warning):
    labels = ["birds", "rocks", "tools"] * 10
    texts = [text.format(node=node, label=label) for node, label in enumerate(labels)]
    found = " ".join(audit.audit_warnings(dataset_of([(0, 1)], range(30), text=texts, label=labels)))
    assert found.startswith(warning) and bool(found) == bool(warning)
