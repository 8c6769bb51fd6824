"""`K-shot`: each class has K labelled nodes to learn from, and K to validate on."""

import re
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from tagboard.data.splits import PARTS, array_digest
from tagboard.errors import TagboardError
from tagboard.schema.factsheet import Split
from tagboard.settings.problem import (
    Problem,
    Training,
    classification,
    place_in_class,
    require_classes,
    training_on_labels,
    whole_graph,
)
from tagboard.settings.setting import Outline, Setting
from tagboard.tasks import NODE
from tagboard.tasks.truth import Labels

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

MAX_TEST = 5_000
TEST_RECIPE = f"Half of each class is the test set, cut to {MAX_TEST:,} nodes; a dataset's own test part replaces it."


class FewShot(Setting):
    task, truth, unit = NODE, Labels, "nodes"
    headline = quick_metric = validation_metric = "accuracy"

    def __init__(self, shots: int) -> None:
        self.shots, self.name = shots, f"{shots}-shot"
        labels = f"{shots} label{'s' * (shots != 1)}"
        self.title = f"{labels} a class"
        self.question = f"What is this node about, when each class has only {labels}?"
        self.recipe = (
            f"{TEST_RECIPE} From the rest, each run draws {shots} training and {shots} validation nodes a class."
        )

    def named(self, name: str) -> Self | None:
        return type(self)(int(found[1])) if (found := re.fullmatch(r"([1-9][0-9]{0,6})-shot", name)) else None

    def outline(self, dataset: Dataset) -> Outline:
        spare = np.bincount(dataset.labels[self._test_and_rest(dataset)[1]], minlength=1)
        if spare.max() < self.shots:
            raise TagboardError(
                f"No class of '{dataset.name}' has {self.shots} labelled nodes outside the test set; the most is "
                f"{spare.max()}. Ask for fewer shots."
            )
        return Outline(self.headline, same_problem=not self.shots)

    def problem(self, dataset: Dataset, run: int, metrics: frozenset[str]) -> Problem:
        test, rest = self._test_and_rest(dataset)
        # One order serves every K, so a larger K's training nodes contain a smaller K's.
        rest = rest[self.stream("shots").branch("run", run).order(rest)]
        place = place_in_class(dataset.labels[rest])
        train, valid = (
            np.sort(rest[place < self.shots]),
            np.sort(rest[(self.shots <= place) & (place < 2 * self.shots)]),
        )
        counts = np.bincount(dataset.labels[train], minlength=len(dataset.class_names)).tolist()
        given = dict(zip(dataset.class_names, counts, strict=True))
        split = Split(
            kind="drawn" if dataset.node_parts is None else "given",
            digest=array_digest(train, valid, test),
            shared=True,
            train=len(train),
            valid=len(valid),
            test=len(test),
            unused=int((dataset.labels >= 0).sum()) - len(train) - len(valid) - len(test),
            visible_at_test="all edges",
            labels_per_class=given,
            unfilled_classes=[name for name, count in given.items() if count < self.shots],
        )
        graph = whole_graph(dataset)
        return classification(dataset, split, (train, valid, test), (graph, graph), np.arange(dataset.num_nodes))

    def training(self, dataset: Dataset) -> Training:
        return training_on_labels(dataset)

    def _test_and_rest(self, dataset: Dataset) -> tuple[NDArray, NDArray]:
        """The test set is the same for every K and run."""
        require_classes(dataset)
        labelled, stream = np.flatnonzero(dataset.labels >= 0), self.stream("shots")
        labelled = labelled[stream.branch("halves").order(labelled)]
        if dataset.node_parts is None:
            labels = dataset.labels[labelled]
            held_out, most = place_in_class(labels) < (np.bincount(labels) // 2)[labels], MAX_TEST
        else:
            held_out, most = dataset.node_parts[labelled] == PARTS.index("test"), len(labelled)
        if not held_out.any():
            raise TagboardError(f"'{dataset.name}' has no labelled node to test on. A class needs two, or a test part.")
        test = labelled[held_out]
        return test[stream.branch("test").order(test)][:most], labelled[~held_out]


SETTINGS = (FewShot(5), FewShot(20))
