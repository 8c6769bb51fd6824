"""Node classification: a probability for each node and class."""

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes
from tagboard.tasks.task import Task


class NodeClassification(Task):
    name = "node"
    title = "Node classification"
    supervision = ("train", "valid")
    method = "classify"
    arguments = ("nodes", "known")
    answer = "a row per node and a column per name in `known.class_names`"
    edges_are_supervision = False

    def answer_shape(self, queries: NDArray, known: LabelledNodes | None) -> tuple[int, ...]:
        assert known is not None
        return len(queries), len(known.class_names)

    def confidence(self, answers: NDArray, clean: NDArray) -> NDArray:
        return answers[np.arange(len(answers)), clean.argmax(axis=1)]

    def queries_about(self, nodes: NDArray, others: NDArray) -> NDArray:
        return nodes

    def fault_in(self, answers: NDArray) -> str | None:
        sums = answers.sum(axis=1)
        if answers.min() >= 0 and np.allclose(sums, 1, atol=0.02):
            return None
        return (
            f"These are not probabilities: the least value is {answers.min():.3g}, "
            f"and rows sum to between {sums.min():.3g} and {sums.max():.3g}."
        )
