"""Names and numbers as people read them, the same in the terminal, the reports and the site."""

from tagboard.board.boards import Board
from tagboard.board.dominance import Duel
from tagboard.board.gains import Fusion, Gain
from tagboard.board.measures import Contestant, Measured, Missing
from tagboard.metrics.equations import AXES, Axis
from tagboard.metrics.significance import Interval
from tagboard.schema.factsheet import Summary
from tagboard.schema.versions import Task

ABSENT = "n/a"
TASK_NAMES: dict[Task, str] = {"link": "Link prediction", "node": "Node classification"}
METRIC_NAMES = {
    "mrr_edge": "MRR",
    "mrr_hard": "Hard MRR",
    "mrr_pool": "Pool MRR",
    "hits@50": "Hits@50",
    "hits@100": "Hits@100",
    "auc": "AUC",
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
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

_SCALES: dict[Axis, tuple[float, int]] = {"fr": (1e4, 2), "gtce": (1, 2), "for": (1, 2)}


def gain_name(axis: Axis) -> str:
    return "-FOR" if axis == "for" else f"Δ{axis.upper()}"


def board_name(board: Board) -> str:
    return f"{TASK_NAMES[board.task]} on {board.label}"


def number(value: float, axis: Axis = "ssp", signed: bool = False, finer: int = 0) -> str:
    scale, decimals = _SCALES.get(axis, (100, 1))
    decimals += finer
    if axis == "for":
        decimals -= (abs(value) >= 10) + (abs(value) >= 100)
    rounded = round(value * scale, decimals)
    return f"{rounded:+.{decimals}f}" if signed and rounded else f"{rounded + 0.0:.{decimals}f}"


def interval(limits: Interval | None, axis: Axis = "ssp", signed: bool = True) -> str:
    """A limit near zero gets more digits, since its side decides the verdict."""

    def limit(value: float) -> str:
        for finer in range(3):
            if float(text := number(value, axis, signed, finer)):
                return text
        return number(value, axis)

    return f"[{limit(limits[0])}, {limit(limits[1])}]" if limits else ABSENT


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


def verdict(fusion: Fusion) -> str:
    if fusion.verdict:
        return fusion.verdict
    return ABSENT if isinstance(fusion.gains["ssp"], Missing) else "one run"


def verdict_sentence(fusion: Fusion) -> str:
    gain = fusion.gains["ssp"]
    if isinstance(gain, Missing):
        return f"No fusion gain can be given: {gain.reason}."
    finding = {
        "gain": "Fusion helped: it is clearly above every baseline.",
        "loss": "Fusion hurt: it is clearly below a baseline.",
        "unclear": "Unclear whether fusion helped: it is neither clearly above every baseline nor clearly below one.",
        None: "One run gives no verdict.",
    }[fusion.verdict]
    if fusion.runs < fusion.fused.runs:
        finding += f" A baseline has only {counted(fusion.runs, 'run')}, so later runs are left out."
    return finding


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


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
