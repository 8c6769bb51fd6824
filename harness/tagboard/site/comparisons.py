"""Every pair of a board's entries, worked out in advance: the compare page only picks which to show."""

from itertools import combinations
from typing import Any

from tagboard.board import wording
from tagboard.board.boards import Board
from tagboard.board.contrasts import paired_means
from tagboard.board.dominance import measure_duel
from tagboard.metrics.significance import sign_of
from tagboard.site import addresses
from tagboard.site.quantities import minus


def pairs(board: Board) -> dict[str, dict[str, Any]]:
    """By the two entries' keys, in the board's order, with a space between."""
    found = {}
    for first, second in combinations(board.rows, 2):
        names = first.name, second.name
        difference = board.difference(first.contestant, second.contestant)
        duel = measure_duel(first.contestant, second.contestant, difference)
        pair: dict[str, Any] = {"first": names[0], "second": names[1], "measures": wording.duel_sentence(duel, *names)}
        if means := paired_means(first.contestant, second.contestant):
            pair["means"] = _means_sentence(*means, max(first.contestant.runs, second.contestant.runs))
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
        found[" ".join(map(addresses.key, names))] = pair
    return found


def _means_sentence(first: float, second: float, paired: int, most: int) -> str:
    means = f"{wording.number(first)} against {wording.number(second)}"
    if paired == most:
        return f"{means}."
    return f"{means} on the {wording.counted(paired, 'run')} that both have. The tables give each entry's own mean."
