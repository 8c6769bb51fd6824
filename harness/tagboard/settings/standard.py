"""`standard`: most labels are known, and every node is already linked. The draws are `Dataset`'s own splits."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagboard.data import lock
from tagboard.data.negatives import given_list_keys, list_keys, pair_keys, shuffled_pairs
from tagboard.data.splits import LISTED_TEST, LinkSplit
from tagboard.errors import TagboardError
from tagboard.schema.factsheet import Split
from tagboard.schema.versions import STANDARD
from tagboard.settings.problem import (
    Problem,
    Training,
    classification,
    degrees_in,
    describe,
    ranking_validation,
    training_on_labels,
    whole_graph,
)
from tagboard.settings.setting import Outline, Setting
from tagboard.tasks import LINK, NODE
from tagboard.tasks.queries import Batch, NodeTexts, QuerySet, TextGraph
from tagboard.tasks.truth import Labels, RankedPairs

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset


class StandardLinks(Setting):
    name, task, truth, unit = STANDARD, LINK, RankedPairs, "edges"
    title = "Missing links"
    question = "Which links are missing among nodes that already have some?"
    recipe = (
        "Run i hides 15% of the edges for validation and 5% for testing, by its own frozen draw. At most 7,500 and "
        "2,500 of them are scored. A dataset's own split replaces these draws."
    )
    headline, quick_metric, validation_metric = "mrr_edge", "auc", "mrr_edge"
    costly_metrics = frozenset({"mrr_edge", "mrr_hard", "mrr_given"})
    largest_component = True

    def lock_key(self, run: int) -> str:
        return f"link/{run}"

    def outline(self, dataset: Dataset) -> Outline:
        split = dataset.link_split(0)
        further = () if split.given_lists is None else ("mrr_given",)
        return Outline(split.headline, same_problem=dataset.edge_parts is not None, further_metrics=further)

    def problem(self, dataset: Dataset, run: int, metrics: frozenset[str]) -> Problem:
        view, split, given = dataset.for_links, dataset.link_split(run), dataset.edge_parts is not None
        lock.check_split(dataset, self.lock_key(run), split.digest)
        texts, valid = NodeTexts.of(view.texts), split.validation()
        training, visible = TextGraph(texts, split.train), TextGraph(texts, split.visible)

        def asked(lists: dict[str, NDArray], name: str) -> QuerySet:
            tables = [pair_keys(split.test), pair_keys(split.test_pool), *lists.values()]
            queries, (positives, pool, *rows) = shuffled_pairs(tables, split.stream.branch(name))
            return QuerySet(Batch(visible, queries), RankedPairs(positives, pool, dict(zip(lists, rows, strict=True))))

        return Problem(
            split=Split(
                kind="given" if given else "drawn",
                digest=split.digest,
                shared=given,
                train=len(split.train),
                valid=len(split.valid),
                test=len(split.test),
                unused=max(len(view.edges) - len(split.train) - len(split.valid) - len(split.test), 0),
                visible_at_test="training edges" if view.hide_validation_edges else "training and validation edges",
                negatives_per_edge=split.negatives_per_edge,
                notes=list(split.notes),
            ),
            graph=training,
            supervision=(valid,),
            validation=ranking_validation(training, valid),
            test=asked(_lists(dataset, split, metrics), "clean queries"),
            quick=asked({}, "pool queries"),
            nodes=np.flatnonzero(dataset.link_nodes),
            subjects=split.test,
            about=describe(view, split.test, degrees_in(visible)[split.test]),
        )

    def training(self, dataset: Dataset) -> Training:
        """The small test part of a drawn split serves for validation, and all other edges for training."""
        plain = replace(
            dataset,
            info=dataset.info.model_copy(update={"largest_component": False}),
            edge_parts=None,
            edge_reversed=None,
            given_pools={},
            given_lists={},
        )
        drawn, whole = plain.link_split(0), whole_graph(dataset)
        train = dataset.edges[~np.isin(pair_keys(dataset.edges), pair_keys(drawn.test))]
        valid = replace(drawn, train=train, valid=drawn.test, valid_pool=drawn.test_pool).validation()
        return Training(replace(whole, edges=train), (valid,), whole)


def _lists(dataset: Dataset, split: LinkSplit, metrics: frozenset[str]) -> dict[str, NDArray]:
    """For each metric, the keys of each positive and its own negatives."""
    lists = {}
    if "mrr_given" in metrics and split.given_lists is not None:
        lists["mrr_given"] = given_list_keys(split.test, split.given_lists)
    if "mrr_edge" in metrics:
        lists["mrr_edge"] = list_keys(split.test[:LISTED_TEST], split.test_lists)
    if "mrr_hard" in metrics and split.hard_lists is not None and split.hard_digest:
        lock.check_split(dataset, f"hard/{split.index}", split.hard_digest)
        lists["mrr_hard"] = list_keys(split.test[:LISTED_TEST], split.hard_lists)
    if any((keys[:, 1:] < 0).all() for keys in lists.values()):
        raise TagboardError(f"No test edge of '{dataset.name}' has a negative: the graph is too dense.")
    return lists


class StandardNodes(Setting):
    name, task, truth, unit = STANDARD, NODE, Labels, "nodes"
    title = "Most labels known"
    question = "What is this node about, when most of the others have labels?"
    recipe = (
        "One frozen draw splits each class's labelled nodes 60 / 20 / 20, and the runs differ in their seed. "
        "A dataset's own split replaces it."
    )
    headline = quick_metric = validation_metric = "accuracy"

    def lock_key(self, run: int) -> str:
        return "node"

    def outline(self, dataset: Dataset) -> Outline:
        dataset.node_split()
        return Outline(self.headline, same_problem=True)

    def problem(self, dataset: Dataset, run: int, metrics: frozenset[str]) -> Problem:
        drawn, graph = dataset.node_split(), whole_graph(dataset)
        lock.check_split(dataset, self.lock_key(run), drawn.digest)
        split = Split(
            kind="drawn" if dataset.node_parts is None else "given",
            digest=drawn.digest,
            shared=True,
            train=len(drawn.train),
            valid=len(drawn.valid),
            test=len(drawn.test),
            visible_at_test="all edges",
        )
        parts = (drawn.train, drawn.valid, drawn.test)
        return classification(dataset, split, parts, (graph, graph), np.arange(dataset.num_nodes))

    def training(self, dataset: Dataset) -> Training:
        return training_on_labels(dataset)


SETTINGS = (StandardLinks(), StandardNodes())
