"""`zero-shot`: the classes have names, and no node has a label."""

from typing import TYPE_CHECKING, Self

import numpy as np

from tagboard.contract import LabelledNodes
from tagboard.errors import TagboardError
from tagboard.schema.manifest import Manifest
from tagboard.settings.few_shot import TEST_RECIPE, FewShot
from tagboard.settings.problem import Training, require_classes, whole_graph
from tagboard.settings.setting import Outline, Setting

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset


class ZeroShot(FewShot):
    further_baselines = (("text", "minilm-cosine"),)

    def __init__(self) -> None:
        super().__init__(0)
        self.name, self.title = "zero-shot", "No labels"
        self.question = "What is this node about, when the classes have only their names?"
        self.recipe = f"{TEST_RECIPE} No label is shown."

    def named(self, name: str) -> Self | None:
        return Setting.named(self, "zero-shot" if name == "0-shot" else name)

    def refusal(self, entry: Manifest) -> str | None:
        if entry.node and not entry.node.zero_shot:
            return "it needs labelled nodes; an entry that does not says `zero_shot = true` under [node]"
        return super().refusal(entry)

    def outline(self, dataset: Dataset) -> Outline:
        outline = super().outline(dataset)
        _require_names(dataset)
        return outline

    def training(self, dataset: Dataset) -> Training:
        require_classes(dataset)
        _require_names(dataset)
        nobody, graph = np.empty(0, np.int64), whole_graph(dataset)
        names = LabelledNodes(nobody, nobody, list(dataset.class_names))
        return Training(graph, (names, names), graph, names)


def _require_names(dataset: Dataset) -> None:
    numbers = [name for name in dataset.class_names if not any(map(str.isalpha, name))]
    if 2 * len(numbers) >= len(dataset.class_names):
        raise TagboardError(
            f"The classes of '{dataset.name}' are named by numbers, such as {numbers[0]!r}, which tell a model "
            "nothing. Give them names in words."
        )


SETTINGS = (ZeroShot(),)
