"""What an entry's badge says."""

from tagboard.board import wording
from tagboard.board.leaderboard import Leaderboard


def badge_text(leaderboard: Leaderboard, name: str) -> str:
    """The entry's place in its first suite, or else on its first board: never simply its best."""
    for suite in leaderboard.suites:
        for line in suite.rows:
            if line.name == name:
                return f"{suite.task} · {suite.name} · rank {line.rank} of {len(suite.rows)}"
    for board, row in leaderboard.entries[name]:
        if row.rank and row.contestant.runs > 1:
            return f"{board.task} · {board.label} · rank {row.rank} of {board.ranked}"
    return wording.counted(len(leaderboard.entries[name]), "partial result")
