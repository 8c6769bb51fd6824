"""What a report says, as tables of plain text that any format can lay out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from tagboard.board import wording
from tagboard.board.boards import Board, Row
from tagboard.board.gains import Fusion, Gain
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import Measured, Missing
from tagboard.board.suites import Suite
from tagboard.board.wording import ABSENT, METRIC_NAMES
from tagboard.metrics.equations import AXES, Axis
from tagboard.schema.versions import RUNS

TIES = "Rank: 1 + the entries clearly above (paired t, 95%, Holm-adjusted); = marks a tie."


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    alignment: str
    """A letter per column: l for words, r for numbers."""
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    stressed: Collection[int] = ()
    """The positions of the rows that the reader asked for."""


def report_tables(leaderboard: Leaderboard, titles: bool) -> Iterator[Table]:
    """With `titles`, entries go by their titles rather than their names."""
    for suite in leaderboard.suites:
        yield suite_table(suite, titles)
    for board in leaderboard.boards:
        yield from board_tables(board, titles)
    yield from transfer_tables(leaderboard)


def board_tables(board: Board, titles: bool) -> Iterator[Table]:
    name = wording.board_name(board)
    yield Table(
        f"{name}: scores in %, mean ± sd",
        ["Rank", "Entry", *(METRIC_NAMES[metric] for metric in board.metrics), "Runs"],
        "rl" + "r" * (len(board.metrics) + 1),
        [
            [
                str(row.rank or ABSENT),
                _label(row, titles),
                *(wording.score(row.sheet.scores.get(metric)) for metric in board.metrics),
                str(row.contestant.runs),
            ]
            for row in board.rows
        ],
        [TIES, *rank_caveats(board)],
    )
    others = AXES[1:]
    if any(isinstance(row.contestant.measures[axis], Measured) for row in board.rows for axis in others):
        yield Table(
            f"{name}: the other measures",
            ["Entry", *(axis.upper() for axis in others)],
            "l" + "r" * len(others),
            [
                [_label(row, titles), *(wording.measure(board, row.contestant, axis) for axis in others)]
                for row in board.rows
            ],
            [measure_key(board), wording.UNITS],
        )
    fused = [(row, row.fusion) for row in board.rows if row.fusion]
    if not fused:
        return
    yield Table(
        f"{name}: did fusion help?",
        ["Entry", *_GAIN_COLUMNS],
        "lrrll",
        [[_label(row, titles), *_gain_cells(fusion)] for row, fusion in fused],
        [f"{row.name}: {wording.verdict_sentence(fusion)}" for row, fusion in fused if not fusion.strongest],
    )
    yield Table(
        f"{name}: trade-off profiles",
        ["Entry", *map(wording.gain_name, AXES), "Dominated by"],
        "l" + "r" * len(AXES) + "l",
        [
            [
                _label(row, titles),
                *(wording.amount(fusion.gains[axis], axis) for axis in AXES),
                _few(board.dominators(row)),
            ]
            for row, fusion in fused
        ],
        ["Higher is better on every axis. Dominance counts only the axes that both entries have.", wording.UNITS],
    )


def suite_table(suite: Suite, titles: bool) -> Table:
    metric = METRIC_NAMES[suite.boards[0].headline]
    return Table(
        f"{wording.TASK_NAMES[suite.task]}, suite {suite.name}: {metric} in %",
        ["Rank", "Entry", "Mean", *(board.label for board in suite.boards)],
        "rlr" + "r" * len(suite.boards),
        [
            [
                str(line.rank),
                _label(line.rows[0], titles),
                wording.number(line.mean),
                *(wording.score(row.contestant.headline) for row in line.rows),
            ]
            for line in suite.rows
        ],
        [f"Entries with all of the suite's datasets and {RUNS} runs.", TIES],
    )


def standings(board: Board, focus: Collection[str], rows: Sequence[Row] | None = None) -> Table:
    """The board at a glance, or some of its rows."""
    rows = board.rows if rows is None else rows
    metrics = board.metrics if any(row.rank is None for row in rows) else [board.headline]
    gains = _GAIN_COLUMNS if any(row.fusion for row in rows) else []
    return Table(
        wording.board_name(board),
        ["Rank", "Entry", *(f"{METRIC_NAMES[metric]}, %" for metric in metrics), *gains],
        "rl" + "r" * len(metrics) + "rrll"[: len(gains)],
        [
            [
                str(row.rank or ABSENT),
                row.name,
                *(wording.score(row.sheet.scores.get(metric)) for metric in metrics),
                *(_gain_cells(row.fusion) if row.fusion else [""] * len(gains)),
            ]
            for row in rows
        ],
        [TIES, *rank_caveats(board)] if len(board.rows) > 1 else [],
        [position for position, row in enumerate(rows) if row.name in focus],
    )


def profile_table(board: Board, row: Row) -> Table:
    """One entry's seven measures and, for a fusion entry, its gain on each."""
    fusion = row.fusion
    lines = []
    reasons: dict[str, list[str]] = {}
    for axis in AXES:
        measure = row.contestant.measures[axis]
        gain = fusion.gains[axis] if fusion else measure
        if isinstance(measure, Missing):
            reasons.setdefault(measure.reason, []).append(axis.upper())
            continue
        if isinstance(gain, Missing) and axis != "ssp":
            reasons.setdefault(gain.reason, []).append(wording.gain_name(axis))
        line = [axis.upper(), meaning(row, axis), wording.amount(measure, axis)]
        if isinstance(gain, Gain):
            line += [wording.amount(gain, axis), wording.interval(gain.interval, axis), against(gain)]
        elif fusion:
            line += [ABSENT, ABSENT, ""]
        lines.append(line)
    columns = ["Measure", "", "Value", *(["Gain", "Interval", "Against"] if fusion else [])]
    notes = [wording.verdict_sentence(fusion)] if fusion else []
    notes += [f"No {', '.join(names)}: {reason}." for reason, names in reasons.items()]
    return Table(f"{row.name} on {board.label}", columns, "llrrrl"[: len(columns)], lines, notes)


def transfer_tables(leaderboard: Leaderboard) -> Iterator[Table]:
    """Transfers that no CMT cell shows: the entry was not scored on the target, or has another source there."""
    everyone = (each for board in leaderboard.boards for each in board.contestants)
    shown = {id(each.arrivals[0].transfer) for each in everyone if each.arrivals}
    for board in leaderboard.boards:
        rows = [
            [
                row.name,
                target,
                METRIC_NAMES.get(found.metric, found.metric),
                wording.score(found),
                wording.number(found.chance),
            ]
            for row in board.rows
            for target, found in sorted((row.sheet.transfer or {}).items())
            if id(found) not in shown
        ]
        if rows:
            title = f"{wording.TASK_NAMES[board.task]}, fitted on {board.label}: transfer (CMT) in %"
            yield Table(title, ["Entry", "Target", "Metric", "Score", "Chance"], "lllrr", rows)


def meaning(row: Row, axis: Axis) -> str:
    if axis == "cmt" and row.contestant.arrivals:
        return f"transfer from {row.contestant.arrivals[0].source}"
    return wording.MEANINGS[axis]


def against(gain: Gain) -> str:
    if len(gain.against) > 1:
        return "both sides' mean"
    return gain.against[0] if gain.against else "a fixed GCN"


def measure_key(board: Board) -> str:
    source = f" CMT is transfer from {board.source}." if board.source else ""
    return f"Higher is better for CMT and GTCE, lower for the rest.{source}"


def rank_caveats(board: Board) -> list[str]:
    caveats = []
    if any(row.contestant.runs == 1 for row in board.rows):
        caveats.append("One run gives no interval, so such an entry is never clearly above or below another.")
    if any(_gains_but_ties(board, row) for row in board.rows):
        caveats.append("A gain can stand beside a tie: ranks allow for all the entries, so they ask for more.")
    if any(row.rank is None for row in board.rows):
        caveats.append(f"Entries without {board.headline} have no rank.")
    return caveats


def _gains_but_ties(board: Board, row: Row) -> bool:
    if row.fusion is None or row.fusion.verdict != "gain":
        return False
    return any(board.by_name[baseline.name].rank == row.rank for baseline in row.fusion.baselines)


_GAIN_COLUMNS = ["ΔSSP", "95% interval", "Verdict", "Strongest baseline"]


def _gain_cells(fusion: Fusion) -> list[str]:
    gain = fusion.gains["ssp"]
    limits = gain.interval if isinstance(gain, Gain) else None
    return [wording.amount(gain, "ssp"), wording.interval(limits), wording.verdict(fusion), fusion.strongest or ABSENT]


def _label(row: Row, titles: bool) -> str:
    return row.sheet.entry.title if titles else row.name


def _few(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} more"
