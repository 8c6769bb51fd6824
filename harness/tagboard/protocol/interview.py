"""Fitting a model, and asking it things with every answer checked."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes, LabelledPairs
from tagboard.errors import EntryError
from tagboard.metrics.ranking import pool_auc, reciprocal_ranks
from tagboard.protocol.examinee import Answer, Examinee, Fitted
from tagboard.protocol.features import Features
from tagboard.protocol.questions import NodeTexts, Questions


def labelled(questions: Questions, part: str) -> LabelledNodes:
    return LabelledNodes(questions.arrays[part], questions.arrays[f"{part}_labels"], list(questions.class_names))


@dataclass(frozen=True)
class Interview:
    """One model facing the questions of one dataset."""

    examinee: Examinee
    features: Features
    questions: Questions
    examples: LabelledNodes | None = None
    """Under transfer, what stands in for the training nodes."""

    def fit(self) -> Fitted:
        questions, arrays = self.questions, self.questions.arrays
        if questions.task == "node":
            graph = self.features.graph(questions.texts, arrays["edges"])
            return self.examinee.fit(graph, (labelled(questions, "train"), labelled(questions, "valid")))
        valid = LabelledPairs(arrays["pairs"], arrays["labels"], arrays["ranking_pairs"], arrays["ranking_rows"])
        return self.examinee.fit(self.features.graph(questions.texts, arrays["train"]), (valid,))

    def ask(self, queries: NDArray, texts: NodeTexts | None = None, edges: NDArray | None = None) -> Answer:
        """On the clean test-time graph, but for the texts or edges given."""
        questions = self.questions
        graph = self.features.graph(texts or questions.texts, questions.arrays["edges"] if edges is None else edges)
        known = None if questions.task == "link" else self.examples or labelled(questions, "train")
        answer = self.examinee.ask(graph, queries, known)
        self._check(answer.values, queries)
        return answer

    def quick_score(self, texts: NodeTexts | None = None, edges: NDArray | None = None) -> float:
        """AUC on the test pool, or accuracy on the test nodes."""
        arrays = self.questions.arrays
        values = self.ask(arrays["queries"], texts, edges).values
        if self.questions.task == "link":
            return float(pool_auc(values[arrays["positives"]], values[arrays["negatives"]]).mean())
        return float(np.mean(values[arrays["rows"]].argmax(axis=1) == arrays["test_labels"]))

    def validation_score(self) -> float:
        """The headline metric on validation. It sends no test query."""
        arrays = self.questions.arrays
        if self.questions.task == "link":
            values = self.ask(arrays["ranking_pairs"], edges=arrays["train"]).values
            return float(reciprocal_ranks(values, arrays["ranking_rows"]).mean())
        return float(np.mean(self.ask(arrays["valid"]).values.argmax(axis=1) == arrays["valid_labels"]))

    def _check(self, values: NDArray, queries: NDArray) -> None:
        if self.questions.task == "link":
            method, shape, meaning = "score", [len(queries)], "one score per pair"
        else:
            method, shape = "classify", [len(queries), len(self.questions.class_names)]
            meaning = "a row per node and a column per name in `known.class_names`"
        if list(values.shape) != shape:
            advice = " If the model cannot take another dataset's classes, set `transfers = false` in its manifest."
            raise EntryError(
                f"`{method}` returned shape {list(values.shape)} for {len(queries):,} queries on "
                f"{self.questions.dataset.name}; it must be {shape}, {meaning}.{advice if self.examples else ''}"
            )
        if not np.isfinite(values).all():
            faults = np.argwhere(~np.isfinite(values))
            place = faults[0][0]
            raise EntryError(
                f"`{method}` returned {values[tuple(faults[0])]} for query {place} ({queries[place].tolist()}) on "
                f"{self.questions.dataset.name}; values that are not finite: {len(faults):,}. "
                "Look for a division by zero on an empty text or a node without edges."
            )
