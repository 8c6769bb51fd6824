"""Every pair of a board's entries, worked out in advance: the compare page only picks which to show."""

from itertools import combinations
from typing import Any

from tagboard.board import wording
from tagboard.board.boards import Board
from tagboard.board.dominance import measure_duel
from tagboard.metrics.significance import sign_of
from tagboard.site.quantities import minus


def pairs(board: Board) -> dict[str, dict[str, Any]]:
    """By the two names, in the board's order, with a space between."""
    found = {}
    for first, second in combinations(board.rows, 2):
        names = first.name, second.name
        difference = board.difference(first.contestant, second.contestant)
        duel = measure_duel(first.contestant, second.contestant, difference)
        pair: dict[str, Any] = {"measures": wording.duel_sentence(duel, *names)}
        if difference:
            limits = difference.interval
            ahead = {1: f"{first.name} is ahead", -1: f"{second.name} is ahead", 0: "Too close to call"}
            pair |= {
                "difference": minus(wording.number(difference.mean, signed=True)),
                "interval": minus(wording.interval(limits)),
                "finding": ahead[sign_of(limits)],
                "strip": [round(value, 4) for value in (limits[0], difference.mean, limits[1])],
            }
        if first.fusion and second.fusion:
            pair["profiles"] = wording.duel_sentence(board.profile_duel(first, second), *names)
        found[" ".join(names)] = pair
    return found
