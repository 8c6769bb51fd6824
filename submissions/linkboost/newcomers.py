"""Links for new nodes: two passes over a shortlist, learned on folds of nodes that are cut off from the graph."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from contests import Contests, stratified_ranks
from leads import QUERIES_AT_ONCE, Leads, Shortlists
from numpy.typing import NDArray
from rankers import Ranker

from tagboard import Graph

RIVALS = 24
EDGES_PER_QUERY = 3
"""The same for every node, since each counts the same in `mrr`."""


class Lesson(NamedTuple):
    leads: Leads
    lists: Shortlists
    is_edge: NDArray
    is_rival: NDArray
    """[queries, length]. A node that is itself new is neither."""
    degrees: NDArray


def lessons(
    graph: Graph, old: NDArray, leads_on: Callable[[Graph], Leads], folds: int, examples: int, rng: np.random.Generator
) -> Iterator[Lesson]:
    """`old` marks the nodes whose edges are known."""
    linked, wanted = rng.permutation(np.flatnonzero(graph.degrees)), -(-examples // EDGES_PER_QUERY)
    for fold in np.array_split(linked, min(folds, len(linked))):
        kept = old.copy()
        kept[fold] = False
        leads, asked = leads_on(graph.with_edges(graph.edges[kept[graph.edges].all(axis=1)])), fold[:wanted]
        for start in range(0, len(asked), QUERIES_AT_ONCE):
            queries = asked[start : start + QUERIES_AT_ONCE]
            lists, neighbours = leads.shortlists(queries)[0], graph.adjacency[queries].toarray() * kept > 0
            is_edge = np.take_along_axis(neighbours, lists.nodes, 1)
            yield Lesson(leads, lists, is_edge, kept[lists.nodes] & ~is_edge, neighbours.sum(axis=1))
        if (wanted := wanted - len(fold)) <= 0:
            break


def contests(lesson: Lesson, lists: Shortlists, scores: NDArray, rng: np.random.Generator) -> Contests:
    """Some edges of each query, against rivals that are drawn mostly from the top by `scores`."""
    rows, edges = lesson.is_edge.nonzero()
    copies = (EDGES_PER_QUERY / lesson.degrees[rows] + rng.random(len(rows))).astype(int)
    rows, edges = rows.repeat(copies)[:, None], edges.repeat(copies)
    ranks, lengths = stratified_ranks(scores.shape[1], len(rows), RIVALS, rng)
    rivals = np.argsort(np.where(lesson.is_rival, -scores, np.inf))[rows, ranks]
    weights = (lengths * lesson.is_rival[rows, rivals]).astype(np.float32)
    return Contests(lists.features[rows, np.column_stack([edges, rivals])], weights)


class TwoPasses:
    """`learn` makes a ranker of contests, with trees or without."""

    def __init__(
        self, taught: list[Lesson], learn: Callable[[list[Contests], bool], Ranker], rng: np.random.Generator
    ) -> None:
        in_order = (-np.indices(each.is_edge.shape)[1] for each in taught)
        self.first = learn([contests(each, each.lists, next(in_order), rng) for each in taught], False)
        self.second = learn([contests(each, *self._first_pass(each.leads, each.lists), rng) for each in taught], True)

    def _first_pass(self, leads: Leads, lists: Shortlists) -> tuple[Shortlists, NDArray]:
        scores = self.first(lists.features)
        return leads.with_guesses(lists, scores), scores

    def score(self, leads: Leads, pairs: NDArray) -> NDArray:
        """Each first end ranks the graph's nodes, whichever of them are asked about."""
        queries, places = np.unique(pairs[:, 0], return_inverse=True)
        order, scores = np.argsort(places, kind="stable"), np.empty(len(pairs))
        starts = range(0, len(queries), QUERIES_AT_ONCE)
        for start, rows in zip(starts, np.split(order, places[order].searchsorted(starts[1:])), strict=False):
            lists, of_all = leads.shortlists(queries[start : start + QUERIES_AT_ONCE])
            ranked = self.second(self._first_pass(leads, lists)[0].features)
            of_all[lists.nodes, np.arange(len(ranked))[:, None]] = 2 + ranked / (10 + abs(ranked))  # above all others
            scores[rows] = of_all[pairs[rows, 1], places[rows] - start]
        return scores
