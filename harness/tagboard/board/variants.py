"""The variants of one entry that `--set` made, and which of them validation picks."""

from collections import defaultdict
from collections.abc import Iterator

from tagboard.board import wording
from tagboard.board.boards import Board, Row
from tagboard.board.measures import pick_on_validation
from tagboard.board.table import Table, marked


def variant_tables(board: Board) -> Iterator[Table]:
    """One for each entry that has variants. The entry as its manifest has it stands among them."""
    families: dict[str, list[Row]] = defaultdict(list)
    for row in board.rows:
        if row.rank and not row.sheet.entry.ablation_of:
            families[row.name.partition("@")[0]].append(row)
    for name, rows in families.items():
        if rows[1:]:
            yield _table(board, name, rows)


def _table(board: Board, name: str, rows: list[Row]) -> Table:
    rows = sorted(rows, key=lambda row: -(row.contestant.validation() or 0))
    pick = pick_on_validation(row.contestant for row in rows)
    advice = "Report the variant that validation picks: the best on test is flattered by having been chosen there."
    table = Table(
        f"{wording.board_name(board)}: variants of {name}, {wording.metric_name(board.headline)} in %",
        ["Variant", "Validation", "Test", "Runs", ""],
        "lrrrl",
        [
            [
                row.name,
                wording.score(row.contestant.validation_scores),
                wording.score(row.contestant.headline),
                str(row.contestant.runs),
                "picked on validation" * (row.contestant is pick),
            ]
            for row in rows
        ],
        [advice if pick else "No variant has a validation score to be picked by."],
        [position for position, row in enumerate(rows) if row.contestant is pick],
    )
    return marked(table, [row.marks for row in rows])
