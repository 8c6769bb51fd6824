"""Checks that an answer depends on the graph and its own query alone. Noise fails none of them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tagboard.data.draws import Stream
from tagboard.errors import EntryError
from tagboard.metrics.ranking import reciprocal_ranks
from tagboard.tasks.queries import Batch, QuerySet
from tagboard.tasks.truth import RankedPairs

type Ask = Callable[[Batch], NDArray]

REPEATED_QUERIES, AUDITED_POSITIVES = 256, 96
TOLERANCE, NOISE_FACTOR = 0.02, 3
_MOST_REPEATS, _FEWEST_MOVED = 6, 4
_CLEARLY = 4.3  # by Hoeffding's bound, chance passes it less than once in 10,000 times
_LEAST_LIFT = 0.002
ADVICE = (
    "Answer each query from the graph and that query alone: normalise nothing over the batch, "
    "put batch norm in eval mode, and neither count nor remember the queries."
)


def distance(one: NDArray, other: NDArray) -> float:
    return float(np.sqrt(np.mean((one - other) ** 2)))


def rounding(answers: NDArray, tolerance: float) -> float:
    """Distances up to this do not count. The last term keeps a constant scorer from failing on its last bits."""
    return max(tolerance * answers.std(), 1e-6 * np.abs(answers).max())


def drift(expected: NDArray, ask_again: Callable[[], NDArray], floor: float) -> float:
    """How far repeated answers stay from `expected`; 0 if that is within `floor`, or within their own noise."""
    repeats = [ask_again()]
    while True:
        apart = min(distance(expected, each) for each in repeats)
        noise = max((distance(*both) for both in pairwise(repeats)), default=0)
        # Rare flips, as a remote model has, may all fall into `expected`; but not many of them.
        moved = (np.abs(np.array(repeats) - expected).min(axis=0) > floor).reshape(len(expected), -1).any(axis=1)
        if apart <= max(floor, NOISE_FACTOR * noise) or moved.sum() < min(_FEWEST_MOVED, len(expected) / 2):
            return 0
        if len(repeats) == _MOST_REPEATS:
            return apart
        repeats.append(ask_again())


def check_repeats(test: QuerySet, answers: NDArray, ask: Ask) -> None:
    """Some test queries, asked by themselves, get the answers that they got in the batch."""
    stream, count = Stream("repeat"), len(answers)
    places = stream.distinct(count, REPEATED_QUERIES)
    if isinstance(test.truth, RankedPairs):  # or hardly any would be a positive
        half, positives = REPEATED_QUERIES // 2, test.truth.positives
        places = np.union1d(places[:half], positives[stream.distinct(len(positives), half)])
    expected, batch = answers[places], test.batch.of(test.batch.queries[places])
    if apart := drift(expected, lambda: ask(batch), rounding(expected, TOLERANCE)):
        raise EntryError(
            f"Its answers depend on the other queries, or on earlier calls: {len(places)} test queries, asked again "
            f"by themselves, moved by {apart:.3g} (root mean square; the answers' spread is {expected.std():.3g}). "
            f"{ADVICE}"
        )


@dataclass(frozen=True)
class Unhinted:
    """Positives with the negatives of one end only.

    In the test batch both ends of a positive occur in hundreds of pairs, and only one end of a negative does.
    Here the positive's other end is as rare as any negative's.
    """

    batch: Batch
    places: NDArray
    """Of its queries, in the test batch."""
    rows: NDArray

    @classmethod
    def of(cls, test: QuerySet, stream: Stream) -> list[Unhinted]:
        """One for each metric that has lists."""
        lists = test.truth.lists if isinstance(test.truth, RankedPairs) else {}
        chosen = (_one_sided(test.batch.queries, rows, stream) for rows in lists.values())
        return [cls._asking(test.batch, rows) for rows in chosen if len(rows)]

    @classmethod
    def _asking(cls, batch: Batch, rows: NDArray) -> Unhinted:
        places = np.unique(rows[rows >= 0])
        return cls(batch.of(batch.queries[places]), places, np.where(rows >= 0, places.searchsorted(rows), -1))


def _one_sided(queries: NDArray, lists: NDArray, stream: Stream) -> NDArray:
    used: set[int] = set()
    chosen = []
    for row in stream.permutation(len(lists)):
        pair = queries[lists[row, 0]]
        kept = pair[stream.branch("end").below(2, row)[0]]
        is_own = (lists[row] >= 0) & (queries[lists[row]] == kept).any(axis=1)
        if used.isdisjoint(pair.tolist()) and is_own.sum() > 1:
            used.update(pair.tolist())
            chosen.append(np.where(is_own, lists[row], -1))
        if len(chosen) == AUDITED_POSITIVES:
            break
    return np.array(chosen)


def check_hints(test: QuerySet, answers: NDArray, ask: Ask, stream: Stream) -> None:
    """The positives rank no better in the test batch than in one that holds no hint of them.

    Only an `ask` that goes to another process also catches a model that remembers.
    """
    for unhinted in Unhinted.of(test, stream):
        in_batch, alone = reciprocal_ranks(answers[unhinted.places], unhinted.rows), []
        while True:
            alone.append(reciprocal_ranks(ask(unhinted.batch), unhinted.rows))
            # A model that samples may be luckier in one whole call than in another.
            means = [each.mean() for each in alone]
            luck = 2 * NOISE_FACTOR * float(np.std(means))
            if not _clearly_better(in_batch, alone[-1]) or in_batch.mean() - np.mean(means) <= luck:
                break
            if len(alone) == _MOST_REPEATS or (alone[1:] and np.array_equal(alone[0], alone[1])):
                raise EntryError(
                    f"Its answers depend on the other queries: {len(in_batch)} held-out edges have an MRR of "
                    f"{100 * in_batch.mean():.1f} in the test batch, and of {100 * np.mean(means):.1f} against the "
                    f"same negatives in a batch that holds no hint of them. {ADVICE}"
                )


def _clearly_better(ours: NDArray, theirs: NDArray) -> bool:
    """By the sizes of the differences, or by their signs alone."""
    lifts = ours - theirs
    return lifts.mean() > _LEAST_LIFT and any(
        each.sum() > _CLEARLY * np.linalg.norm(each) for each in (lifts, np.sign(lifts))
    )
