"""One run's problem, the same for every entry."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes, LabelledPairs, split_words
from tagboard.data.draws import Stream
from tagboard.errors import TagboardError
from tagboard.schema.factsheet import Split
from tagboard.tasks.model import Supervision
from tagboard.tasks.queries import Batch, NodeTexts, QuerySet, TextGraph
from tagboard.tasks.truth import Labels, RankedPairs

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

ID_COLUMNS = {1: ("node",), 2: ("source", "target")}


@dataclass(frozen=True)
class Problem:
    split: Split
    graph: TextGraph
    """What `fit` gets, with the supervision. Nothing else reaches the model before `fit` returns."""
    supervision: Supervision
    validation: QuerySet | None
    test: QuerySet
    quick: QuerySet
    """A few of the test queries, for the measures that take many passes."""
    nodes: NDArray
    """For each node of the test-time graph, its place in the dataset."""
    subjects: NDArray
    """[outcomes, k]: the node, or the pair, that each outcome is about."""
    about: dict[str, NDArray]
    """For each outcome: its subject's ids, and what the fairness measure groups it by."""

    def first(self, count: int) -> Problem:
        """A sample. It changes nothing in `fit`."""
        return replace(
            self,
            validation=self.validation and self.validation.first(count),
            test=self.test.first(count),
            quick=self.quick.first(count),
            subjects=self.subjects[:count],
            about={name: column[:count] for name, column in self.about.items()},
        )


@dataclass(frozen=True)
class Training:
    """A setting's way of fitting on all that is known, for `predict`. Nodes are numbered as in the dataset."""

    graph: TextGraph
    supervision: Supervision
    whole: TextGraph
    """The graph to ask on. It also has the edges that were held out for validation."""
    known: LabelledNodes | None = None


def training_on_labels(dataset: Dataset) -> Training:
    """A seventh of each class is for validation, so a class of a few nodes trains on them all."""
    require_classes(dataset)
    labelled, names, graph = np.flatnonzero(dataset.labels >= 0), list(dataset.class_names), whole_graph(dataset)
    labelled = labelled[Stream("all labels").order(labelled)]
    labels = dataset.labels[labelled]
    is_valid = place_in_class(labels) < ((np.bincount(labels) + 2) // 7)[labels]
    parts = map(np.sort, (labelled[~is_valid], labelled[is_valid], labelled))
    train, valid, known = (LabelledNodes(nodes, dataset.labels[nodes], names) for nodes in parts)
    return Training(graph, (train, valid), graph, known)


def require_classes(dataset: Dataset) -> None:
    if len(dataset.class_names) < 2:
        raise TagboardError(
            f"Node classification needs labels of two classes or more, and '{dataset.name}' has "
            f"{len(dataset.class_names)}. Import it with a label column."
        )


def place_in_class(labels: NDArray) -> NDArray:
    """How many earlier nodes have the same label."""
    order = np.argsort(labels, kind="stable")
    return (np.arange(len(labels)) - labels[order].searchsorted(labels[order]))[np.argsort(order)]


def describe(dataset: Dataset, subjects: NDArray, degrees: NDArray | None) -> dict[str, NDArray]:
    """`subjects` are places in the dataset. A pair has its smaller end's value, and a group if its ends agree."""
    rows = subjects.tolist()
    about = {
        name: np.array([dataset.ids[row[end]] for row in rows]) for end, name in enumerate(ID_COLUMNS[len(rows[0])])
    }
    about["words"] = np.array([min(len(split_words(dataset.texts[node])) for node in row) for row in rows])
    if degrees is not None:
        about["degree"] = degrees.min(axis=1)
    if (groups := dataset.groups) is not None:
        about["group"] = np.array([groups[row[0]] if groups[row[0]] == groups[row[-1]] else "" for row in rows])
    return about


def degrees_in(graph: TextGraph) -> NDArray:
    return np.bincount(graph.edges.ravel(), minlength=graph.num_nodes)


def whole_graph(dataset: Dataset) -> TextGraph:
    """The largest component's texts are a set of their own, so that both tasks share one encoding of them."""
    return TextGraph(NodeTexts.of(dataset.texts, ~dataset.link_nodes), dataset.edges)


def ranking_validation(graph: TextGraph, valid: LabelledPairs) -> QuerySet:
    """`valid.mrr`, as the metric `mrr_edge`."""
    rows = valid.ranking_rows
    return QuerySet(Batch(graph, valid.ranking_pairs), RankedPairs(rows[:, 0], rows[:0, 0], {"mrr_edge": rows}))


def classification(
    dataset: Dataset, split: Split, parts: tuple[NDArray, ...], graphs: tuple[TextGraph, TextGraph], nodes: NDArray
) -> Problem:
    """`parts` are the training, validation and test nodes, and `graphs` those of `fit` and of test time."""
    labels, names, test = dataset.labels[nodes], list(dataset.class_names), parts[2]
    train, valid = (LabelledNodes(part, labels[part], names) for part in parts[:2])
    order = Stream("node queries").order(test)
    asked = QuerySet(Batch(graphs[1], test[order], train), Labels(np.argsort(order), labels[test]))
    validation = QuerySet(Batch(graphs[0], valid.nodes, train), Labels(np.arange(len(valid.nodes)), valid.labels))
    subjects = test[:, None]
    return Problem(
        split=split,
        graph=graphs[0],
        supervision=(train, valid),
        validation=validation if len(valid.nodes) else None,
        test=asked,
        quick=asked,
        nodes=nodes,
        subjects=subjects,
        about=describe(dataset, nodes[subjects], degrees_in(graphs[1])[subjects]),
    )
