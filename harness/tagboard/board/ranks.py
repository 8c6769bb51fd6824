"""An entry's position by mean, and the positions that it could hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from tagboard.metrics.significance import ROUNDING, Difference, clear_signs


@dataclass(frozen=True)
class Rank:
    position: int
    """1 + the entries with a higher mean."""
    beaten_by: frozenset[int]
    """The entries clearly above, by their places among the means."""
    worst: int
    """The number of entries, less those clearly below."""

    def __str__(self) -> str:
        return str(self.position)

    @property
    def best(self) -> int:
        return 1 + len(self.beaten_by)

    @property
    def tied(self) -> bool:
        return self.best < self.worst

    @property
    def range(self) -> str:
        return f"{self.best}–{self.worst}" if self.tied else str(self.best)


def ranks(means: Sequence[float], difference: Callable[[int, int], Difference | None]) -> list[Rank]:
    """`difference` gives one entry less another, by their places in `means`."""
    entries = range(len(means))
    tests = {pair: found for pair in combinations(entries, 2) if (found := difference(*pair))}
    signs = [_signs(row, entries, tests) for row in entries]
    # A pair must be clear in the families of both, so that no two rows contradict each other.
    # A test on fewer runs than the means have counts only if it agrees with them.
    above = [
        [means[row] > means[other] + ROUNDING and signs[row][other] > 0 > signs[other][row] for other in entries]
        for row in entries
    ]
    return [
        Rank(
            1 + sum(other > means[row] + ROUNDING for other in means),
            frozenset(other for other in entries if above[other][row]),
            len(means) - sum(above[row]),
        )
        for row in entries
    ]


def _signs(row: int, entries: range, tests: Mapping[tuple[int, int], Difference]) -> list[int]:
    """A row's family of tests holds all the others: which ones are above it was itself read off the data."""
    family = {other: found for other in entries if (found := tests.get((row, other)) or tests.get((other, row)))}
    signs = dict(zip(family, clear_signs(list(family.values())), strict=True))
    return [signs.get(other, 0) * (1 if row < other else -1) for other in entries]
