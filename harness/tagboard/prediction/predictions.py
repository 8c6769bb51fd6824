"""From a fitted model to a table of predictions, by the user's own ids."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import batched

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tagboard.contract import Graph, LabelledPairs
from tagboard.data.dataset import Dataset
from tagboard.errors import EntryError, TagboardError
from tagboard.prediction.shortlist import Shortlist
from tagboard.progress import progress
from tagboard.schema.versions import Task
from tagboard.settings.problem import Training
from tagboard.tasks import NODE
from tagboard.tasks.queries import Batch, NodeTexts, TextGraph

type Ask = Callable[[Batch], NDArray]

TOP = 10
SIDES = ("source", "target")
PAIRS_IN_ALL, PAIRS_IN_A_CALL = 2_000_000, 500_000
SHORTEST_LIST = 100


@dataclass(frozen=True)
class Wish:
    """What to predict."""

    ids: Sequence[str] | None = None
    new: Mapping[str, str] = field(default_factory=dict)
    """The text of each new node, by id."""
    top: int = TOP
    side: str | None = None
    """On a graph with two sides, the column of the edges that the new nodes belong in."""


class Predictions:
    """Every fault in the wish shows as this is made, before any model is fitted."""

    columns: tuple[str, ...]

    def __init__(self, dataset: Dataset, training: Training, wish: Wish) -> None:
        self.dataset, self.training, self.wish = dataset, training, wish
        self.ids = [*dataset.ids, *wish.new]
        number = {id_: node for node, id_ in enumerate(dataset.ids)}
        if taken := [id_ for id_ in wish.new if id_ in number]:
            raise TagboardError(
                f"{_listed(taken)} of the new nodes {'is' if len(taken) == 1 else 'are'} in '{dataset.name}' already. "
                "Give the new nodes ids of their own, or ask about existing ones with --for."
            )
        number |= {id_: node for node, id_ in enumerate(wish.new, dataset.num_nodes)}
        if unknown := [id_ for id_ in wish.ids or () if id_ not in number]:
            raise TagboardError(
                f"'{dataset.name}' has no node {_listed(unknown)}. Give nodes that it lacks with --new."
            )
        if wish.ids is not None:
            self.nodes = np.array([number[id_] for id_ in dict.fromkeys(wish.ids)], np.int64)
        else:
            self.nodes = np.arange(dataset.num_nodes, len(self.ids)) if wish.new else self._usual_nodes()
        if not len(self.nodes):
            raise TagboardError("There is no node to predict for. Name some with --for, or give new ones with --new.")

    @cached_property
    def graph(self) -> TextGraph:
        whole = self.training.whole
        return (
            replace(whole, texts=whole.texts.joined(NodeTexts.of([*self.wish.new.values()])))
            if self.wish.new
            else whole
        )

    def table(self, ask: Ask) -> pa.Table:
        raise NotImplementedError

    def caveat(self) -> str | None:
        """How the measured score may mislead."""
        return None

    def _usual_nodes(self) -> NDArray:
        return self._in_order_of_id(np.arange(self.dataset.num_nodes))

    def _in_order_of_id(self, nodes: NDArray) -> NDArray:
        """Short ids first, so that numbers come in their order."""
        return np.array(sorted(nodes.tolist(), key=lambda node: (len(self.ids[node]), self.ids[node])), np.int64)

    def _named(self, nodes: NDArray) -> pa.Array:
        return pa.array(self.ids, pa.string()).take(nodes)


class Labels(Predictions):
    columns = ("id", "label", "probability")

    def table(self, ask: Ask) -> pa.Table:
        known = self.training.known
        assert known is not None
        answers = ask(Batch(self.graph, self.nodes, known))
        if fault := NODE.fault_in(answers):
            raise EntryError(f"{fault} `classify` must return a softmax, not logits.")
        labels = pa.array(known.class_names, pa.string()).take(answers.argmax(axis=1))
        return pa.table([self._named(self.nodes), labels, answers.max(axis=1)], self.columns)

    def caveat(self) -> str | None:
        return "These new nodes have no edges. The measured ones had theirs, so expect less." if self.wish.new else None

    def _usual_nodes(self) -> NDArray:
        assert self.training.known is not None
        unlabelled = np.delete(np.arange(self.dataset.num_nodes), self.training.known.nodes)
        if not len(unlabelled):
            raise TagboardError(
                f"Every node of '{self.dataset.name}' has a label. Give new nodes with --new, or name some with --for."
            )
        return self._in_order_of_id(unlabelled)


class Links(Predictions):
    columns = ("source", "target", "score", "rank")

    def __init__(self, dataset: Dataset, training: Training, wish: Wish) -> None:
        super().__init__(dataset, training, wish)
        if wish.top < 1:
            raise TagboardError(f"Cannot list the top {wish.top} links: give 1 or more.")
        if wish.new and dataset.sides is not None and wish.side not in SIDES:
            raise TagboardError(
                f"'{dataset.name}' has two sides. Say which column of its edges the new nodes belong in: "
                "--side source or --side target."
            )
        self.size = max(SHORTEST_LIST, 5 * wish.top, PAIRS_IN_ALL // len(self.nodes))
        self.is_short = self.size < dataset.num_nodes

    def table(self, ask: Ask) -> pa.Table:
        candidates = dict(self._candidates(self.nodes, self.graph.edges))
        targets, scores, counts = [], [], []
        with progress(f"Scoring links for {len(self.nodes):,} nodes", len(self.nodes)) as advance:
            per_call = max(PAIRS_IN_A_CALL // min(self.size, self.dataset.num_nodes), 1)
            for sources in batched(self.nodes.tolist(), per_call, strict=False):
                rows = [candidates[source] for source in sources]
                sizes = [len(row) for row in rows]
                pairs = np.stack([np.repeat(sources, sizes), np.concatenate(rows)], axis=1)
                answers = ask(Batch(self.graph, pairs)) if len(pairs) else np.empty(0)
                for row, own in zip(rows, np.split(answers, np.cumsum(sizes)[:-1]), strict=True):
                    best = np.argsort(-own, kind="stable")[: self.wish.top]
                    targets.append(row[best])
                    scores.append(own[best])
                    counts.append(len(best))
                advance(len(sources))
        ends = map(self._named, (np.repeat(self.nodes, counts), np.concatenate(targets)))
        ranks = np.concatenate([np.arange(1, count + 1) for count in counts])
        return pa.table([*ends, np.concatenate(scores), ranks], self.columns)

    @cached_property
    def _texts(self) -> Graph:
        graph = Graph([*self.dataset.texts, *self.wish.new.values()], [])
        _ = graph.word_counts if self.is_short else None  # counted once, for both of the shortlists
        return graph

    def _candidates(self, sources: NDArray, edges: NDArray) -> Iterator[tuple[int, NDArray]]:
        """Existing nodes that are no neighbours yet; on a graph with two sides, those of the other side."""
        graph, count, sides = self._texts.with_edges(edges), self.dataset.num_nodes, self.dataset.sides
        shortlist, is_old = Shortlist(graph) if self.is_short else None, np.arange(graph.num_nodes) < count
        groups = [(sources, is_old)]
        if sides is not None:
            sides = np.pad(sides, (0, len(self.wish.new)), constant_values=SIDES.index(self.wish.side or SIDES[0]))
            # A node without an edge has no known side.
            groups = [(sources[sides[sources] == side], is_old & (sides != side)) for side in (0, 1, -1)]
        for own, allowed in groups:
            if shortlist:
                yield from zip(own.tolist(), shortlist.rows(own, allowed, self.size), strict=True)
                continue
            for source in own.tolist():
                closed = np.append(graph.adjacency[[source]].indices, source)
                yield source, np.setdiff1d(np.flatnonzero(allowed), closed, assume_unique=True)

    def caveat(self) -> str | None:
        """What a shortlist misses is measured on the validation edges, with those hidden from it."""
        if not self.is_short:
            return None
        (valid,) = self.training.supervision[:1]
        assert isinstance(valid, LabelledPairs)
        held_out = valid.pairs[valid.labels == 1][:2_000]
        lists = dict(self._candidates(np.unique(held_out[:, 0]), self.training.graph.edges))
        share = np.mean([target in lists[source] for source, target in held_out.tolist()])
        return (
            f"Each node is scored against a shortlist of {self.size:,} of the {self.dataset.num_nodes:,} nodes. "
            f"Such shortlists hold {share:.0%} of {len(held_out):,} held-out edges, and grow as --for shrinks."
        )


PREDICTIONS: dict[Task, type[Predictions]] = {"link": Links, "node": Labels}


def _listed(ids: Sequence[str]) -> str:
    return ", ".join(repr(id_[:80]) for id_ in ids[:5]) + (f" and {len(ids) - 5:,} more" if ids[5:] else "")
