"""Two entries on one board: their difference, where it comes from, and the queries on which they part."""

from collections.abc import Iterator, Sequence
from typing import Any

from tagboard.board import notes, wording
from tagboard.board.boards import Board
from tagboard.board.breakdown import breakdown
from tagboard.board.contrasts import paired_means
from tagboard.board.queries import TEXTS
from tagboard.board.table import Table
from tagboard.metrics.significance import Difference, sign_of

# An outcome above this is right: the class in most runs, or a true edge that ranks first.
_RIGHT = 0.5
_TEXT_WIDTH = 100


def difference_table(board: Board, first: str, second: str, class_names: Sequence[str] = ()) -> Table:
    pair = board.by_name[first].contestant, board.by_name[second].contestant
    ours, theirs, runs = paired_means(*pair) or (0, 0, 0)

    def cells(queries: int, ours: float, theirs: float, difference: Difference | None) -> list[str]:
        limits = difference.interval if difference else None
        ahead = {1: first, -1: second, 0: ""}[sign_of(limits) if limits else 0]
        gap = wording.number(ours - theirs, signed=True)
        return [f"{queries:,}", wording.number(ours), wording.number(theirs), gap, wording.interval(limits), ahead]

    sizes = [len(run[board.headline]) for run in pair[0].answered[:runs]]
    queries = sizes[0] if board.split.shared else sum(sizes)
    slices = breakdown(*pair, class_names)
    return Table(
        f"{wording.board_name(board)}: {wording.metric_name(board.headline)} in %",
        ["By", "Group", "Queries", first, second, "Difference", "95% interval", "Clearly ahead"],
        "llrrrrrl",
        [
            ["all", "", *cells(queries, ours, theirs, board.difference(*pair))],
            *(
                [each.attribute, each.group, *cells(each.queries, each.first, each.second, each.difference)]
                for each in slices
            ),
        ],
        [
            f"Paired on {runs} runs{'' if board.split.shared else ', whose queries are added up'}."
            if runs > 1
            else "One run gives no interval.",
            "Each interval stands alone, so about one group in twenty looks clear by chance.",
            *(f"{each.name}: {wording.MARKS[mark]}." for each in pair for mark in each.marks),
            *notes.board_notes(board),
        ],
        stressed=[0],
    )


def disagreement_tables(
    board: Board, names: tuple[str, str], rows: Sequence[dict[str, Any]], most: int
) -> Iterator[Table]:
    """For each entry, the queries that it gets right and the other wrong, the widest gap first."""
    ids = [name for name in TEXTS if name in rows[0]]
    for winner, loser in (names, names[::-1]):
        ours, theirs = f"{winner}:{board.headline}", f"{loser}:{board.headline}"
        won = sorted(
            (row for row in rows if row[ours] > _RIGHT >= row[theirs]), key=lambda row: row[theirs] - row[ours]
        )
        words = {"label": "Class", f"{loser}:predicted": f"{loser} says"} if "label" in rows[0] else {}
        yield Table(
            f"{winner} is right and {loser} wrong on {len(won):,} of {len(rows):,} distinct queries",
            [*map(str.capitalize, ids), winner, loser, *words.values(), "Text"],
            "l" * len(ids) + "rr" + "l" * (len(words) + 1),
            [
                [
                    *(row[name] for name in ids),
                    wording.number(row[ours]),
                    wording.number(row[theirs]),
                    *(row[name] for name in words),
                    " / ".join(_short(row[TEXTS[name]], _TEXT_WIDTH // len(ids)) for name in ids),
                ]
                for row in won[:most]
            ],
            [f"Right: {wording.metric_name(board.headline)} over 50 on that query, as a mean over the runs."]
            * bool(won),
        )


def _short(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else f"{text[: width - 3]}..."
