"""The claims of the two papers that Tagboard implements, each put to one test on a board."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from tagboard.board.boards import Board
from tagboard.board.contrasts import metric_difference
from tagboard.board.gains import Gain
from tagboard.board.verdicts import verdict_of
from tagboard.metrics.equations import Axis
from tagboard.metrics.significance import Interval
from tagboard.schema.versions import Task

type Outcome = Literal["holds", "fails", "unclear"]
type Test = Callable[[Board], Interval | None]
"""The interval of what the claim says is positive. None where the board lacks what it takes."""


@dataclass(frozen=True)
class Claim:
    text: str
    tested_by: str
    test: Test

    def outcome(self, board: Board) -> Outcome | None:
        """A claim fails where its effect is the other way, or under a point."""
        if interval := self.test(board):
            verdict = verdict_of(interval)
            return "holds" if verdict == "gain" else "unclear" if verdict == "unclear" else "fails"
        return None


@dataclass(frozen=True)
class Paper:
    title: str
    task: Task
    suite: str
    """The graphs that it used."""
    claims: tuple[Claim, ...]


def _ahead(first: str, second: str, metric: str = "") -> Test:
    def test(board: Board) -> Interval | None:
        if not {first, second} <= board.by_name.keys():
            return None
        pair = board.by_name[first].contestant, board.by_name[second].contestant
        difference = metric_difference(*pair, metric or board.headline)
        return difference.interval if difference else None

    return test


def _gains(entry: str, axis: Axis, reverse: bool = False) -> Test:
    def test(board: Board) -> Interval | None:
        row = board.by_name.get(entry)
        gain = row.fusion.gains[axis] if row and row.fusion else None
        if not isinstance(gain, Gain) or gain.interval is None:
            return None
        low, high = gain.interval
        return (-high, -low) if reverse else (low, high)

    return test


PAPERS = (
    Paper(
        "TAG4LP",
        "link",
        "tag4lp",
        (
            Claim("LMGJOINT beats its baselines", "minilm-lmgjoint-c's verdict", _gains("minilm-lmgjoint-c", "ssp")),
            Claim("NCN beats a plain GCN", "ncn against gcn", _ahead("ncn", "gcn")),
            Claim("A language model improves NCNC", "minilm-ncnc against ncnc", _ahead("minilm-ncnc", "ncnc")),
            Claim("Sentence encoders beat TF-IDF", "sbert against tfidf-mlp, AUC", _ahead("sbert", "tfidf-mlp", "auc")),
            Claim("Text beats structure in Hits@K", "sbert against ra, Hits@50", _ahead("sbert", "ra", "hits@50")),
        ),
    ),
    Paper(
        "Hu and Cristea",
        "node",
        "fusion",
        (
            Claim("Fusion adds accuracy", "hybrid's verdict", _gains("hybrid", "ssp")),
            Claim("Fusion transfers better", "hybrid's ΔCMT", _gains("hybrid", "cmt")),
            Claim("Fusion is more robust", "hybrid's ΔMCR", _gains("hybrid", "mcr")),
            Claim("Fusion widens gaps between groups", "hybrid's ΔCMF", _gains("hybrid", "cmf", reverse=True)),
        ),
    ),
)
