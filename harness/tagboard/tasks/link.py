"""Link prediction: a score for each pair of nodes."""

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes
from tagboard.tasks.task import Task


class LinkPrediction(Task):
    name = "link"
    title = "Link prediction"
    supervision = ("valid",)
    method = "score"
    arguments = ("pairs",)
    answer = "one score per pair"
    edges_are_supervision = True

    def answer_shape(self, queries: NDArray, known: LabelledNodes | None) -> tuple[int, ...]:
        return (len(queries),)

    def confidence(self, answers: NDArray, clean: NDArray) -> NDArray:
        return answers

    def queries_about(self, nodes: NDArray, others: NDArray) -> NDArray:
        partners = np.concatenate([np.roll(nodes, 1), np.resize(others, len(nodes))])
        return np.stack([np.tile(nodes, 2), partners], axis=1)
