import numpy as np
import torch

from support.neural import communities, fitted, labelled
from tagboard.contract import LabelledNodes
from tagboard.models import NodeModel
from tagboard.models.node_loop import class_mean_cosines


def test_cosines_are_to_class_means_of_centred_unit_vectors():
    hidden = torch.tensor([[4.0, 0], [0, 1], [-4, 0], [0, -1]]) + 10
    known = LabelledNodes(np.array([0, 1, 2]), np.array([0, 0, 2]), ["a", "unseen", "c"])
    expected = torch.tensor([[0.5**0.5, -torch.inf, -1], [-(0.5**0.5), -torch.inf, 0]])
    torch.testing.assert_close(class_mean_cosines(hidden, np.array([0, 3]), known), expected)


def test_other_classes_are_answered_from_the_examples_even_if_as_many():
    model = fitted(NodeModel, communities(), labelled(range(60)), labelled(range(60, 80)), epochs=20)
    examples, nodes = np.arange(20), np.arange(20, 120)
    known = LabelledNodes(examples, 3 - examples % 4, ["w", "x", "y", "z"])
    answers = model.classify(communities(seed=1), nodes, known)
    assert (answers.argmax(1) == 3 - nodes % 4).all()
    np.testing.assert_allclose(answers.sum(1), 1)
