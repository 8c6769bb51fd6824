import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from support.neural import CONTEXT, labelled
from tagboard.contract import Graph
from tagboard.models import ClassNameCosine, TextCosine

VECTORS = np.array([[3, 0], [0, 0.5], [2, 1], [0, 0]], np.float32)
GRAPH = Graph([""] * 4, [], embeddings={"text": VECTORS})
NAMES = {"due east": [0.1, 0], "north": [0, 9], "west": [-1, 0]}


def classes(*names):
    return labelled(np.arange(0), names)


@pytest.fixture
def classifier():
    model, none = ClassNameCosine(), classes("due_east", "north")
    context = replace(CONTEXT, request=lambda method, encoder, texts: np.array([NAMES[text] for text in texts]))
    model.fit(GRAPH, none, none, context)
    return model


def test_a_pairs_score_is_its_cosine():
    pairs = np.argwhere(np.ones((4, 4)))
    np.testing.assert_allclose(TextCosine().score(GRAPH, pairs), cosine_similarity(VECTORS).ravel(), atol=1e-6)


def test_a_node_gets_the_class_whose_name_points_its_way(classifier):
    answers = classifier.classify(GRAPH, np.arange(4), classes("due_east", "north"))
    assert answers[:3].argmax(1).tolist() == [0, 1, 0]
    assert answers[3].tolist() == [0.5, 0.5]
    assert classifier.classify(GRAPH, np.arange(2), classes("west", "north", "due east")).argmax(1).tolist() == [2, 1]


def test_a_pickled_classifier_keeps_its_own_classes(classifier):
    copy = pickle.loads(pickle.dumps(classifier))
    assert copy.classify(GRAPH, np.arange(3), classes("due_east", "north")).argmax(1).tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match="fit it on these"):
        copy.classify(GRAPH, np.arange(3), classes("west", "north"))
