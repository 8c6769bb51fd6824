"""Tables for a paper: chosen entries and columns, datasets side by side, the best in bold and its ties marked."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from tagboard.board import notes, wording
from tagboard.board.boards import Board, Row
from tagboard.board.contrasts import Term, interval_of, metric_difference
from tagboard.board.measures import HIGHER_IS_BETTER, Measured
from tagboard.board.ranks import ranks
from tagboard.board.table import Emphasis, Table, marked
from tagboard.board.tables import label
from tagboard.board.wording import ABSENT
from tagboard.errors import TagboardError, did_you_mean
from tagboard.metrics.equations import AXES, Axis
from tagboard.metrics.significance import ROUNDING, sign_of

DEFAULT_COLUMNS = ("score", "gain", "verdict", "time")
# More datasets than fit in this many columns go to a further table. A gain with its interval counts as two.
_MOST_COLUMNS = 6
_KEY = "† marks a score that is not clearly worse than the best of its column. Costs are not tested."


@dataclass(frozen=True)
class Column:
    heading: str
    cell: Callable[[Row], str]
    merit: Callable[[Row], float | None] = lambda row: None
    """Higher is better."""
    ties: Callable[[Sequence[Row]], Sequence[bool]] = lambda rows: [False] * len(rows)
    """Of rows that have a merit, best first: which of them the data do not tell from the best."""
    side: str = "r"
    needs_all: bool = False


def _metric(metric: str) -> Column:
    def mean(row: Row) -> float | None:
        return score.mean if (score := row.sheet.scores.get(metric)) else None

    def ties(rows: Sequence[Row]) -> list[bool]:
        means = [mean(row) or 0 for row in rows]
        found = ranks(means, lambda row, other: metric_difference(rows[row].contestant, rows[other].contestant, metric))
        return [0 not in rank.beaten_by for rank in found]

    return Column(wording.metric_name(metric), lambda row: wording.score(row.sheet.scores.get(metric)), mean, ties)


def _measure(axis: Axis, board: Board) -> Column:
    sign = 1 if axis in HIGHER_IS_BETTER else -1

    def measured(row: Row) -> Measured | None:
        found, arrivals = row.contestant.measures[axis], row.contestant.arrivals
        elsewhere = axis == "cmt" and arrivals and arrivals[0].source != board.source
        return found if isinstance(found, Measured) and not elsewhere else None

    def ties(rows: Sequence[Row]) -> list[bool]:
        (best, own), *others = ((row.contestant, found) for row in rows if (found := measured(row)))
        intervals = (interval_of(axis, {best: Term(sign, own), who: Term(-sign, theirs)}) for who, theirs in others)
        return [True, *(interval is None or sign_of(interval) <= 0 for interval in intervals)]

    return Column(
        axis.upper(),
        lambda row: wording.measure(board, row.contestant, axis),
        lambda row: sign * found.value if (found := measured(row)) else None,
        ties,
    )


def _cost(heading: str, figure: Callable[[Row], float | None], spell: Callable[[float], str]) -> Column:
    def merit(row: Row) -> float | None:
        return None if (value := figure(row)) is None else -value

    return Column(
        heading, lambda row: ABSENT if (value := figure(row)) is None else spell(value), merit, needs_all=True
    )


def _gain(row: Row) -> str:
    if row.fusion is None:
        return ""
    limits = f" {wording.gain_interval(row.fusion.interval)}" if row.fusion.interval else ""
    return wording.gain(row.fusion) + limits


_COLUMNS = {
    "rank": Column("#", lambda row: f"{row.rank} ({row.rank.range})" if row.rank else ABSENT),
    "validation": Column("Validation", lambda row: wording.score(row.contestant.validation_scores)),
    "gain": Column("ΔSSP", _gain),
    "verdict": Column("Verdict", lambda row: wording.verdict(row.fusion) if row.fusion else "", side="l"),
    "runs": Column("Runs", lambda row: str(row.contestant.runs)),
    "time": _cost("Time", lambda row: row.contestant.seconds_from_text, wording.seconds),
    "cached": _cost("Cached", lambda row: row.contestant.fit_seconds, wording.seconds),
    "inference": _cost("Per query", lambda row: row.sheet.cost.cold_seconds_per_query, wording.seconds),
    "memory": _cost("Memory", lambda row: row.contestant.memory_from_text, lambda size: f"{size / 2**20:,.0f} MiB"),
    "parameters": _cost("Parameters", lambda row: row.contestant.parameters, lambda count: f"{count:,.0f}"),
}


def paper_tables(
    boards: Sequence[Board], entries: Sequence[str], columns: Sequence[str], titles: bool
) -> Iterator[Table]:
    """Rows come in the order of `entries`; without any, all come, as on the first board."""
    known = dict.fromkeys(name for board in boards for name in _columns(board))
    for name in columns:
        if name not in known:
            raise TagboardError(
                f"No column '{name}'.{did_you_mean(name, known)} These results have {', '.join(known)}."
            )
    problems = defaultdict(list)
    for board in boards:
        if not entries or any(name in board.by_name for name in entries):
            problems[board.task, board.setting, board.sample].append(board)
    chosen = columns or DEFAULT_COLUMNS
    for own in problems.values():
        width = max(len(_chosen(board, chosen)) for board in own) + ("gain" in chosen)
        for some in batched(own, max(_MOST_COLUMNS // width, 1), strict=False) if width else ():
            yield _table(some, entries, chosen, titles)


def _columns(board: Board) -> dict[str, Column]:
    metrics = {metric: _metric(metric) for metric in board.metrics}
    measures: dict[str, Column] = {axis: _measure(axis, board) for axis in AXES[1:]}
    return {"score": metrics[board.headline]} | metrics | measures | _COLUMNS


def _chosen(board: Board, names: Sequence[str]) -> list[Column]:
    """A metric of another task is left out."""
    columns = _columns(board)
    return [columns[name] for name in names if name in columns]


def _table(boards: Sequence[Board], entries: Sequence[str], chosen: Sequence[str], titles: bool) -> Table:
    present = dict.fromkeys(name for board in boards for name in board.by_name)
    names = [name for name in dict.fromkeys(entries) or present if name in present]
    lines = [[board.by_name[name] for board in boards if name in board.by_name] for name in names]
    placed = [(board, column) for board in boards for column in _chosen(board, chosen)]
    cells = [
        [
            label(line[0], titles),
            *(each.cell(board.by_name[name]) if name in board.by_name else ABSENT for board, each in placed),
        ]
        for name, line in zip(names, lines, strict=True)
    ]
    emphasis = {
        (names.index(name), place): kind
        for place, (board, column) in enumerate(placed, 1)
        for name, kind in _emphasis(column, [board.by_name[name] for name in names if name in board.by_name])
    }
    rows = [row for line in lines for row in line]
    remarks = [_KEY]
    if {"time", "cached"} & set(chosen):
        remarks.append(notes.cost_key(rows))
    said = []
    for board in boards:
        own = [row for row in board.rows if row.name in names]
        judged = {"gain", "verdict"} & set(chosen) and any(row.fusion for row in own)
        sentences = [*(notes.verdict_notes(board, own) if judged else []), *notes.board_notes(board)]
        sentences += notes.prompt_notes(own)
        said += [(board.label, sentence) for sentence in sentences]
    remarks += notes.grouped(said, everyone=len(boards))
    name = wording.board_name(boards[0]) if not boards[1:] else wording.problem_name(boards[0].task, boards[0].setting)
    sample = f", sample of {boards[0].sample:,}" if boards[0].sample and boards[1:] else ""
    table = Table(
        f"{name}{sample}: scores in %, mean ± sd",
        ["Entry", *(column.heading for _, column in placed)],
        "l" + "".join(column.side for _, column in placed),
        cells,
        remarks,
        emphasis=emphasis,
        groups={place: board.label for place, (board, _) in enumerate(placed, 1) if boards[1:]},
    )
    return marked(table, [list(dict.fromkeys(mark for row in line for mark in row.marks)) for line in lines])


def _emphasis(column: Column, rows: Sequence[Row]) -> Iterator[tuple[str, Emphasis]]:
    merits = {row: merit for row in rows if (merit := column.merit(row)) is not None}
    # An entry whose figure is not known might be the best.
    if len(merits) < 2 or (column.needs_all and len(merits) < len(rows)):
        return
    ordered = sorted(merits, key=lambda row: -merits[row])
    for row, tied in zip(ordered, column.ties(ordered), strict=True):
        if merits[row] >= merits[ordered[0]] - ROUNDING:
            yield row.name, "best"
        elif tied:
            yield row.name, "tied"
