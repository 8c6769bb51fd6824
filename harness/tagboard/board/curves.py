"""Score against the number of labels, over a dataset's K-shot settings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tagboard.board.boards import Board
from tagboard.schema.factsheet import Score


def shots(setting: str) -> int | None:
    """The labels a class that a setting gives, if it says."""
    count, _, unit = setting.partition("-")
    if unit != "shot":
        return None
    return 0 if count == "zero" else int(count) if count.isdigit() else None


@dataclass(frozen=True)
class Curve:
    boards: Sequence[Board]
    """Two or more, of one dataset, by rising K. They have the same test nodes."""

    @property
    def shots(self) -> list[int]:
        return [shots(board.setting) or 0 for board in self.boards]

    @cached_property
    def lines(self) -> dict[str, list[Score | None]]:
        """Each entry's score on each board. Those that lead with the most labels come first."""
        names = dict.fromkeys(row.name for board in reversed(self.boards) for row in board.rows if row.rank)
        return {
            name: [board.by_name[name].contestant.headline if name in board.by_name else None for board in self.boards]
            for name in names
        }


def curves(boards: Sequence[Board]) -> list[Curve]:
    by_data = defaultdict(list)
    for board in boards:
        if shots(board.setting) is not None:
            by_data[board.key._replace(setting="", split_digest="")].append(board)
    return [Curve(sorted(own, key=lambda board: shots(board.setting) or 0)) for own in by_data.values() if own[1:]]
