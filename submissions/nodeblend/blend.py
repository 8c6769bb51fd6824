"""One set of classes, learned on one graph: a first vote, and rounds in which the experts teach each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from experts import Compatibility, Expert, Linear, Propagation, name_match, ridge, word_ridge
from numpy.typing import NDArray
from scipy.special import softmax
from trust import edge_trust, share_shift, spread, weigh
from views import Views

from tagboard import LabelledNodes

type Candidates = list[tuple[Expert, float]]
"""Each with the weight that it is expected to deserve."""

STAND_INS = 3


@dataclass(frozen=True)
class Vote:
    experts: list[Expert]
    spreads: NDArray
    weights: NDArray
    """Of the base logits, then of each expert's scores over their spread."""

    def __call__(self, views: Views, beliefs: NDArray, base: NDArray) -> NDArray:
        return self.count([expert(views, beliefs) for expert in self.experts], base)

    def count(self, scores: Sequence[NDArray], base: NDArray) -> NDArray:
        factors = self.weights[1:] / self.spreads
        return sum((factor * each for factor, each in zip(factors, scores, strict=True)), self.weights[0] * base)


class Blend:
    """`names` holds the class names' vectors in some views. The labels in `valid` only weigh the experts."""

    def __init__(
        self,
        views: Views,
        names: dict[str, NDArray],
        train: LabelledNodes,
        valid: LabelledNodes,
        rounds: int,
        firmness: float,
        rng: np.random.Generator,
    ) -> None:
        self.train, self.firmness = train, firmness
        self.counts = np.bincount(train.labels, minlength=len(train.class_names))
        self.shares = ((self.counts + 1) / (self.counts + 1).sum()).astype(np.float32)
        # 0 with no labels, a half with three a class, and nearly 1 with many.
        self.schooling = len(train.nodes) / (len(train.nodes) + 3 * len(self.counts))
        # 1 if each class has as many labels, which then say nothing of the classes' shares; near 0 if they differ much.
        self.evenness = float(self.counts.mean() / max(self.counts.max(), 1)) ** 2

        self.votes: list[Vote] = []
        candidates, edges = self._first_experts(views, names, rng)
        logits = first = self._hold_vote(candidates, views, self._labels(views), self._base(views), 0, valid)
        for _ in range(rounds):
            beliefs = self._beliefs(logits)
            candidates = self._pupils(views, beliefs, edges)
            logits = self._hold_vote(candidates, views, beliefs, first, 0.3 + 0.35 * self.schooling, valid)
        # Pupils agree with their teachers, which makes a vote surer than it should be.
        [self.sharpness] = weigh(logits[valid.nodes, :, None], valid.labels, np.array([0.85]), firmness)

    def __call__(self, views: Views) -> NDArray:
        """[nodes, classes] logits."""
        logits = first = self.votes[0](views, self._labels(views), self._base(views))
        for vote in self.votes[1:]:
            logits = vote(views, self._beliefs(logits), first)
        return self._shifted(self.sharpness * logits)

    def _first_experts(
        self, views: Views, names: dict[str, NDArray], rng: np.random.Generator
    ) -> tuple[Candidates, float]:
        """Also the trust in edges, which moves weight from a node's own text to the texts around it."""
        labels, schooling = self._labels(views), self.schooling
        matches = [(name_match(views, view, names[view]), 1 if view == "embeddings" else 0.5) for view in names]
        by_name = _poll(matches, views, labels)
        # No label went into the names' scores, so the training nodes can tell whether the names mean anything.
        [meaning] = weigh(by_name[self.train.nodes, :, None], self.train.labels, np.ones(1), 3).clip(0, 1)
        own, around, unlike = _sharing(matches, 1.4 * meaning * (1 - schooling), views, labels), [], []
        around += [(replace(expert, hops=6), weight) for expert, weight in own]
        if schooling:
            nodes, targets = self._examples(by_name)

            def regression(view: str) -> Linear:
                return Linear(view, *ridge(getattr(views, view)[nodes], targets, 1))

            words = word_ridge(views, nodes, targets, 0, rng)
            own += _sharing([(words, 2), (regression("centred_embeddings"), 3)], 2.1 * schooling, views, labels)
            around += [
                (regression("topics_around"), 1.1 * schooling),
                (word_ridge(views, nodes, targets, 4, rng), 0.4 * schooling),
                (replace(words, hops=6), 0.3 * schooling),
                (Propagation(hops=10), 0.3 * schooling),
            ]
            unlike += [(regression("company"), 0.7 * schooling)]
        edges = edge_trust(views, _poll(own, views, labels))
        groups = [(own, 1 - 0.8 * edges), (around, 0.9 * edges), (unlike, 1 - edges)]
        return [(expert, trust * weight) for group, trust in groups for expert, weight in group], edges

    def _examples(self, by_name: NDArray) -> tuple[NDArray, NDArray]:
        """The training nodes and their targets. The best matches of its name stand in for a class that has none."""
        nodes, labels = self.train.nodes, self.train.labels
        for label in np.flatnonzero((self.counts == 0) & (np.ptp(by_name, axis=0) > 0)):
            free = np.setdiff1d(np.arange(len(by_name)), nodes)
            best = free[np.argsort(by_name.max(axis=1)[free] - 2 * by_name[free, label])[:STAND_INS]]
            nodes, labels = np.append(nodes, best), np.append(labels, np.full(len(best), label))
        return nodes, np.eye(len(self.counts), dtype=np.float32)[labels]

    def _pupils(self, views: Views, beliefs: NDArray, edges: float) -> Candidates:
        """Experts that learn from the beliefs about all nodes, with the classes weighted as among the labels."""
        importance = beliefs @ (self.shares / beliefs.mean(axis=0).clip(1e-4))

        def regression(view: str) -> Linear:
            return Linear(view, *ridge(getattr(views, view), beliefs, views.num_nodes / 200, importance))

        return [
            (regression("broad_topics"), 0.55 - 0.35 * edges),
            (regression("broad_topics_around"), 0.45 * edges),
            (Compatibility(views, beliefs, importance), 0.45 * (1 - edges)),
            (Propagation(hops=4), 0.15 * edges),
        ]

    def _hold_vote(
        self, candidates: Candidates, views: Views, beliefs: NDArray, base: NDArray, keep: float, valid: LabelledNodes
    ) -> NDArray:
        """Weighs the experts, records the vote and returns its logits. `keep` is the weight expected of `base`."""
        heard = [(expert, weight, expert(views, beliefs)) for expert, weight in candidates]
        heard = [(*each, size) for each in heard if (size := spread(each[-1]))]
        experts, expected, scores, spreads = zip(*heard, strict=True) if heard else ((),) * 4
        on_valid = np.stack([each[valid.nodes] for each in (base, *scores)], axis=2) / (1, *spreads)
        weights = weigh(on_valid, valid.labels, np.array([keep, *expected]), self.firmness)
        self.votes.append(Vote(list(experts), np.array(spreads, np.float32), weights))
        return self.votes[-1].count(scores, base)

    def _base(self, views: Views) -> NDArray:
        return np.broadcast_to(np.log(self.shares), (views.num_nodes, len(self.shares)))

    def _labels(self, views: Views) -> NDArray:
        return self._with_labels(np.zeros((views.num_nodes, len(self.shares)), np.float32))

    def _beliefs(self, logits: NDArray) -> NDArray:
        return self._with_labels(softmax(self._shifted(logits), axis=1))

    def _with_labels(self, beliefs: NDArray) -> NDArray:
        beliefs[self.train.nodes] = 0
        beliefs[self.train.nodes, self.train.labels] = 1
        return beliefs

    def _shifted(self, logits: NDArray) -> NDArray:
        """Only part of the way, since the estimate is as poor as the logits are."""
        unlabelled = np.delete(logits, self.train.nodes, axis=0)
        return logits + 0.6 * self.schooling * self.evenness * share_shift(unlabelled)


def _sharing(candidates: Candidates, total: float, views: Views, beliefs: NDArray) -> Candidates:
    """Those that have something to say share `total`, so that a missing kind of text leaves its weight to the other."""
    heard = [(expert, weight) for expert, weight in candidates if spread(expert(views, beliefs))]
    return [(expert, total * weight / sum(each for _, each in heard)) for expert, weight in heard]


def _poll(candidates: Candidates, views: Views, beliefs: NDArray) -> NDArray:
    """The logits with the expected weights."""
    scores = ((weight, expert(views, beliefs)) for expert, weight in candidates)
    return sum((weight * each / size for weight, each in scores if (size := spread(each))), np.zeros_like(beliefs))
