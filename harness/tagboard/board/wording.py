"""Names and numbers as people read them, the same in the terminal, the reports and the site."""

from collections.abc import Iterable

from tagboard.board.boards import Board, Row
from tagboard.board.dominance import Duel
from tagboard.board.gains import Fusion, Gain
from tagboard.board.measures import Contestant, Mark, Measured, Missing
from tagboard.board.suites import Suite, SuiteFusion
from tagboard.board.verdicts import WORTHWHILE, Verdict
from tagboard.metrics.equations import AXES, Axis
from tagboard.metrics.significance import ROUNDING, Interval
from tagboard.schema.factsheet import Summary
from tagboard.schema.versions import STANDARD, Task
from tagboard.settings import find_setting

ABSENT = "n/a"
TASK_NAMES: dict[Task, str] = {"link": "Link prediction", "node": "Node classification"}
# A metric's name and meaning. {k} is the number after its @.
_METRICS = {
    "mrr_edge": ("MRR", "The mean of 1 / a true edge's rank among 500 random non-edges at its ends."),
    "mrr_hard": ("Hard MRR", "The mean of 1 / a true edge's rank among the 500 likeliest non-edges at its ends."),
    "mrr_pool": ("Pool MRR", "The mean of 1 / a true edge's rank in one pool of non-edges that all share."),
    "mrr_given": ("Given MRR", "The mean of 1 / a true edge's rank among the non-edges that came with the dataset."),
    "mrr": ("MRR", "The mean of 1 / the rank of a new node's true neighbours among all the existing nodes."),
    "hits": ("Hits@{k}", "The share of true edges that fewer than {k} non-edges of the pool match or beat."),
    "recall": ("Recall@{k}", "The share of a new node's true neighbours that rank {k} or better."),
    "auc": ("AUC", "The chance that a true edge scores above a non-edge of the pool."),
    "accuracy": ("Accuracy", "The share of test nodes that get the right class."),
    "macro_f1": (
        "Macro F1",
        "The mean of the classes' F1 scores, so that a small class counts as much as a large one.",
    ),
}
VERDICTS: dict[Verdict, str] = {
    "gain": "Fusion helped: it is clearly above every baseline.",
    "loss": "Fusion hurt: it is clearly below a baseline.",
    "no gain": "No gain: whatever fusion adds is under a point.",
    "unclear": "Unclear whether fusion helped: the interval holds both 0 and a gain of a point.",
}
INTERVAL_RULE = (
    "The verdict is read from the interval: gain if it is all above 0, loss if all below 0, "
    "no gain if all below +1, else unclear."
)
VERDICT_RULE = f"ΔSSP is the lead over the strongest baseline, in points. {INTERVAL_RULE}"
RANK_RULE = (
    "# is the position by mean. An entry could rank anywhere from 1 + the entries clearly above it "
    "to last less those clearly below it (paired t, 95%, Holm-adjusted)."
)
DOMINANCE = (
    "One fusion entry dominates another if it is clearly better on some axis of the profile and clearly worse on none. "
    "The axes are gains over each entry's own baselines, and overhead, so the top scorer can be dominated."
)
MARKS: dict[Mark, str] = {
    "older code": "scored with older code, so today's Tagboard may give other scores",
    "entry changed": "the entry has changed since it was scored",
    "self-run": "answered by a program outside Tagboard, and unaudited",
    "cut to the sample": "scored on more queries, and recomputed on these",
}
MEANINGS: dict[Axis, str] = {
    "ssp": "score",
    "mcr": "loss under corruption",
    "fr": "variance over runs",
    "cmt": "transfer",
    "cmf": "gap between groups",
    "gtce": "consistency",
    "for": "overhead",
}
UNITS = "SSP, MCR, CMT and CMF are in percentage points, FR in squared points. For links, MCR and CMT use AUC."

_TIMES = ((3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"), (1e-6, "µs"))
_SCALES: dict[Axis, tuple[float, int]] = {"fr": (1e4, 2), "gtce": (1, 2), "for": (1, 2)}


def gain_name(axis: Axis) -> str:
    return "-FOR" if axis == "for" else f"Δ{axis.upper()}"


def metric_name(metric: str) -> str:
    return _metric_words(metric)[0]


def metric_meaning(metric: str) -> str:
    return _metric_words(metric)[1]


def _metric_words(metric: str) -> list[str]:
    family, _, k = metric.partition("@")
    return [words.format(k=k) for words in _METRICS[family]] if family in _METRICS else [metric, ""]


def setting_meaning(task: Task, setting: str) -> str:
    return find_setting(task, setting).question


def problem_name(task: Task, setting: str) -> str:
    return TASK_NAMES[task] if setting == STANDARD else f"{TASK_NAMES[task]} ({setting})"


def board_name(board: Board) -> str:
    sample = f", sample of {board.sample:,}" if board.sample else ""
    return f"{problem_name(board.task, board.setting)} on {board.label}{sample}"


def suite_name(suite: Suite) -> str:
    return f"{problem_name(suite.task, suite.setting)}, suite {suite.name}"


def number(value: float, axis: Axis = "ssp", signed: bool = False, finer: int = 0) -> str:
    scale, decimals = _SCALES.get(axis, (100, 1))
    decimals += finer
    if axis == "for":
        decimals -= (abs(value) >= 10) + (abs(value) >= 100)
    rounded = round(value * scale, decimals)
    return f"{rounded:+.{decimals}f}" if signed and rounded else f"{rounded + 0.0:.{decimals}f}"


def interval(limits: Interval | None, axis: Axis = "ssp", signed: bool = True, marks: Iterable[float] = (0,)) -> str:
    """A limit gets the digits that it takes to show on which side of the `marks` it lies."""

    def limit(value: float) -> str:
        near = {float(number(mark, axis)) for mark in marks if abs(value - mark) > ROUNDING}
        texts = (number(value, axis, signed, finer) for finer in range(14))
        return next((text for text in texts if float(text) not in near), number(value, axis))

    return f"[{limit(limits[0])}, {limit(limits[1])}]" if limits else ABSENT


def gain_interval(limits: Interval | None) -> str:
    """The interval that a verdict is read from."""
    return interval(limits, marks=(0, WORTHWHILE))


def gain(fusion: Fusion | SuiteFusion) -> str:
    return ABSENT if fusion.value is None else number(fusion.value, signed=True)


def seconds(time: float | None) -> str:
    if time is None:
        return ABSENT
    size, unit = next((each for each in _TIMES if time >= each[0] * 0.9995), _TIMES[-1])
    return f"{time / size:,.0f} {unit}" if time / size >= 99.95 else f"{time / size:.3g} {unit}"


def score(summary: Summary | None) -> str:
    if summary is None:
        return ABSENT
    return number(summary.mean) if summary.std is None else f"{number(summary.mean)} ± {number(summary.std)}"


def amount(found: Measured | Gain | Missing, axis: Axis) -> str:
    return ABSENT if isinstance(found, Missing) else number(found.value, axis, isinstance(found, Gain))


def measure(board: Board, contestant: Contestant, axis: Axis) -> str:
    """A CMT names its source where that is not the board's usual one."""
    text = amount(contestant.measures[axis], axis)
    if axis == "cmt" and contestant.arrivals and contestant.arrivals[0].source != board.source:
        return f"{text} (from {contestant.arrivals[0].source})"
    return text


def verdict(fusion: Fusion | SuiteFusion) -> str:
    return fusion.verdict or ("one run" if isinstance(fusion, Fusion) and fusion.gain else ABSENT)


def verdict_sentence(fusion: Fusion) -> str:
    if isinstance(missing := fusion.gains["ssp"], Missing):
        return f"No fusion gain can be given: {missing.reason}."
    finding = VERDICTS[fusion.verdict] if fusion.verdict else "One run gives no verdict."
    if fusion.runs < fusion.fused.runs:
        finding += f" A baseline has only {counted(fusion.runs, 'run')}, so later runs are left out."
    return finding


def dominance_sentence(board: Board, row: Row) -> str:
    """Who dominates a fusion entry, and on which axes. Empty if nobody does."""
    names = board.dominators(row)
    if not names or not (duel := board.profile_duel(row, board.by_name[names[0]])):
        return ""
    more = f", and {len(names) - 1} more" if names[1:] else ""
    return f"{names[0]} (on {', '.join(map(gain_name, duel.worse))}){more}"


def duel_sentence(duel: Duel | None, first: str, second: str) -> str:
    if duel is None:
        return "No verdict: it takes the headline score, and two runs of each measure."
    if duel.is_dominated:
        return duel_sentence(-duel, second, first)
    absent = [axis for axis in AXES if axis not in (*duel.better, *duel.worse, *duel.tied)]
    ours, theirs, left_out = (", ".join(map(str.upper, axes)) for axes in (duel.better, duel.worse, absent))
    if duel.dominates:
        finding = f"{first} dominates: clearly better on {ours}; clearly worse on none."
    elif duel.better:
        finding = f"A trade-off: {first} is better on {ours}; {second} on {theirs}."
    else:
        finding = "Tied on every axis."
    return f"{finding} Not compared: {left_out}." if absent else finding


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
