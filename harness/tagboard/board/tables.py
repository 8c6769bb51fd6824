"""What a report says, as tables of plain text that any format can lay out."""

from collections.abc import Collection, Iterator, Sequence

from tagboard.board import notes, wording
from tagboard.board.boards import Board, Row
from tagboard.board.curves import Curve
from tagboard.board.gains import Fusion, Gain
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import Measured, Missing
from tagboard.board.suites import Suite, SuiteFusion, SuiteRow
from tagboard.board.table import Table, marked
from tagboard.board.variants import variant_tables
from tagboard.board.wording import ABSENT, metric_name
from tagboard.metrics.equations import AXES, Axis
from tagboard.schema.versions import RUNS

_RANK_COLUMNS = ["#", "Could rank"]
_GAIN_COLUMNS = ["ΔSSP", "95% interval", "Verdict"]


def report_tables(leaderboard: Leaderboard, titles: bool) -> Iterator[Table]:
    """With `titles`, entries go by their titles rather than their names."""
    for suite in leaderboard.suites:
        yield from suite_tables(suite, titles)
    for board in leaderboard.boards:
        yield from board_tables(board, titles)
    yield from (curve_table(curve, titles) for curve in leaderboard.curves)
    yield from transfer_tables(leaderboard)


def board_tables(board: Board, titles: bool) -> Iterator[Table]:
    name = wording.board_name(board)
    scores = Table(
        f"{name}: scores in %, mean ± sd",
        [*_RANK_COLUMNS, "Entry", *map(metric_name, board.metrics), "Runs", "Time", "Cached"],
        "rrl" + "r" * (len(board.metrics) + 3),
        [
            [
                *_rank_cells(row),
                label(row, titles),
                *(wording.score(row.sheet.scores.get(metric)) for metric in board.metrics),
                str(row.contestant.runs),
                wording.seconds(row.contestant.seconds_from_text),
                wording.seconds(row.contestant.fit_seconds),
            ]
            for row in board.rows
        ],
        [
            *(wording.RANK_RULE, *notes.rank_caveats(board)),
            *(notes.cost_key(board.rows), *notes.prompt_notes(board.rows)),
            *notes.board_notes(board),
        ],
    )
    yield marked(scores, [row.marks for row in board.rows])
    yield from variant_tables(board)
    others = AXES[1:]
    if any(isinstance(row.contestant.measures[axis], Measured) for row in board.rows for axis in others):
        yield Table(
            f"{name}: the other measures",
            ["Entry", *(axis.upper() for axis in others)],
            "l" + "r" * len(others),
            [
                [label(row, titles), *(wording.measure(board, row.contestant, axis) for axis in others)]
                for row in board.rows
            ],
            [measure_key(board), wording.UNITS],
        )
    fused = [(row, row.fusion) for row in board.rows if row.fusion]
    if not fused:
        return
    yield Table(
        f"{name}: did fusion help?",
        ["Entry", metric_name(board.headline), *_GAIN_COLUMNS, "Strongest baseline"],
        "lrrrll",
        [
            [
                label(row, titles),
                wording.score(row.contestant.headline),
                *_gain_cells(fusion),
                fusion.strongest or ABSENT,
            ]
            for row, fusion in fused
        ],
        notes.verdict_notes(board, board.rows),
    )
    yield Table(
        f"{name}: trade-off profiles",
        ["Entry", *map(wording.gain_name, AXES), "Dominated by"],
        "l" + "r" * len(AXES) + "l",
        [
            [
                label(row, titles),
                *(wording.amount(fusion.gains[axis], axis) for axis in AXES),
                wording.dominance_sentence(board, row),
            ]
            for row, fusion in fused
        ],
        ["Higher is better on every axis.", wording.DOMINANCE, wording.UNITS],
    )


def suite_tables(suite: Suite, titles: bool) -> Iterator[Table]:
    name, datasets = wording.suite_name(suite), [board.label for board in suite.boards]
    scores = Table(
        f"{name}: {metric_name(suite.boards[0].headline)} in %",
        [*_RANK_COLUMNS, "Entry", "Mean", *datasets],
        "rrlr" + "r" * len(datasets),
        [
            [
                *_rank_cells(line),
                label(line, titles),
                wording.number(line.mean),
                *(wording.score(row.contestant.headline) for row in line.rows),
            ]
            for line in suite.rows
        ],
        [f"Entries with all of the suite's datasets and {RUNS} runs.", wording.RANK_RULE, *notes.suite_caveats(suite)],
    )
    yield marked(scores, [line.marks for line in suite.rows])
    rows = [
        [
            label(line, titles),
            wording.number(line.mean),
            *_gain_cells(fusion),
            *map(wording.verdict, fusion.per_dataset),
        ]
        for line in suite.rows
        if (fusion := line.fusion)
    ]
    if rows:
        columns = ["Entry", "Mean", *_GAIN_COLUMNS, *datasets]
        yield Table(f"{name}: did fusion help?", columns, "lrrrl" + "l" * len(datasets), rows, notes.suite_notes(suite))


def standings(board: Board, focus: Collection[str], rows: Sequence[Row] | None = None) -> Table:
    """The board at a glance, or some of its rows."""
    rows = board.rows if rows is None else rows
    metrics = board.metrics if any(row.rank is None for row in rows) else [board.headline]
    gains = [*_GAIN_COLUMNS, "Strongest baseline"] if any(row.fusion for row in rows) else []
    table = Table(
        wording.board_name(board),
        [*_RANK_COLUMNS, "Entry", *(f"{metric_name(metric)}, %" for metric in metrics), *gains],
        "rrl" + "r" * len(metrics) + "rrll"[: len(gains)],
        [
            [
                *_rank_cells(row),
                row.name,
                *(wording.score(row.sheet.scores.get(metric)) for metric in metrics),
                *([*_gain_cells(row.fusion), row.fusion.strongest or ABSENT] if row.fusion else [""] * len(gains)),
            ]
            for row in rows
        ],
        [
            *([wording.RANK_RULE, *notes.rank_caveats(board)] if len(board.rows) > 1 else []),
            *(notes.verdict_notes(board, rows) if gains else []),
            *notes.board_notes(board),
        ],
        [position for position, row in enumerate(rows) if row.name in focus],
    )
    return marked(table, [row.marks for row in rows])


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
            limits = wording.gain_interval(gain.interval) if axis == "ssp" else wording.interval(gain.interval, axis)
            line += [wording.amount(gain, axis), limits, against(gain)]
        elif fusion:
            line += [ABSENT, ABSENT, ""]
        lines.append(line)
    columns = ["Measure", "", "Value", *(["Gain", "Interval", "Against"] if fusion else [])]
    remarks = [wording.verdict_sentence(fusion)] if fusion else []
    remarks += [f"No {', '.join(names)}: {reason}." for reason, names in reasons.items()]
    return Table(f"{row.name} on {board.label}", columns, "llrrrl"[: len(columns)], lines, remarks)


def curve_table(curve: Curve, titles: bool) -> Table:
    first, *_ = boards = curve.boards
    short = [bool(board.split.unfilled_classes) for board in boards]
    rows = {name: [board.by_name[name] for board in boards if name in board.by_name] for name in curve.lines}
    sample = f", sample of {first.sample:,}" if first.sample else ""
    table = Table(
        f"{wording.TASK_NAMES[first.task]} on {first.label}{sample}: {metric_name(first.headline)} by labels a class",
        ["Entry", *(f"{count}{' (short)' * unfilled}" for count, unfilled in zip(curve.shots, short, strict=True))],
        "l" + "r" * len(boards),
        [[label(rows[name][0], titles), *map(wording.score, scores)] for name, scores in curve.lines.items()],
        ["Short: some class has fewer labels than that."] * any(short),
    )
    return marked(table, [[mark for row in own for mark in row.marks] for own in rows.values()])


def transfer_tables(leaderboard: Leaderboard) -> Iterator[Table]:
    """Transfers that no CMT cell shows: the entry was not scored on the target, or has another source there."""
    everyone = (each for board in leaderboard.boards for each in board.contestants)
    shown = {id(each.arrivals[0].transfer) for each in everyone if each.arrivals}
    for board in leaderboard.boards:
        rows = [
            [
                row.name,
                target,
                metric_name(found.metric),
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


def label(row: Row | SuiteRow, titles: bool) -> str:
    return row.title if titles else row.name


def _rank_cells(row: Row | SuiteRow) -> list[str]:
    return [str(row.rank), row.rank.range] if row.rank else [ABSENT, ABSENT]


def _gain_cells(fusion: Fusion | SuiteFusion) -> list[str]:
    return [wording.gain(fusion), wording.gain_interval(fusion.interval), wording.verdict(fusion)]
