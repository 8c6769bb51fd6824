"""Ranks that show ties."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from tagboard.metrics.significance import Difference, clearly_negative


@dataclass(frozen=True)
class Rank:
    place: int
    shared: bool

    def __str__(self) -> str:
        return f"={self.place}" if self.shared else str(self.place)


def ranks(count: int, difference: Callable[[int, int], Difference | None]) -> list[Rank]:
    """For rows ordered by mean: 1 + the number of entries clearly above, and never better than the row above.

    A row's family of tests holds all the others, those below it too: which ones are above it was itself
    read off the data, so leaving them out would flatter the luckiest entry.
    """
    places = [1]
    for row in range(count):
        family = [found for other in range(count) if other != row and (found := difference(row, other))]
        places.append(max(places[-1], 1 + min(clearly_negative(family), row)))
    sharers = Counter(places[1:])
    return [Rank(place, sharers[place] > 1) for place in places[1:]]
