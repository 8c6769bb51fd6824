"""Boards for programs, as JSON and CSV. Scores are fractions, and what is missing is null or empty."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any

from tagboard.board.boards import Board, Row
from tagboard.board.gains import Baseline, Fusion, Gain
from tagboard.board.layout import one_line
from tagboard.board.measures import Contestant, Measured, Missing
from tagboard.board.suites import Suite
from tagboard.metrics.equations import AXES
from tagboard.schema.versions import METRICS

_ALL_METRICS = [metric for metrics in METRICS.values() for metric in metrics]
_COSTS = (
    "fit_seconds",
    "warm_seconds_per_query",
    "cold_seconds_per_query",
    "peak_memory_bytes",
    "parameters",
    "encoder_parameters",
)
_CSV_COLUMNS = [
    *("task", "dataset", "rank", "entry", "title", "modality", "family", "runs"),
    *(column for metric in _ALL_METRICS for column in (metric, f"{metric}_std")),
    *AXES,
    *("cmt_source", "verdict", "strongest_baseline", "delta_ssp", "delta_ssp_low", "delta_ssp_high"),
    *(f"delta_{axis}" for axis in AXES[1:-1]),
    "dominated_by",
    *_COSTS,
    *("protocol_version", "dataset_digest", "split_digest"),
]


def as_json(boards: Sequence[Board], suites: Sequence[Suite] = ()) -> str:
    document = {
        "boards": [
            board.key._asdict() | {"headline": board.headline, "rows": [_row(board, row) for row in board.rows]}
            for board in boards
        ],
        "suites": [
            {
                "suite": suite.name,
                "task": suite.task,
                "datasets": [board.dataset.name for board in suite.boards],
                "rows": [{"rank": row.rank.place, "entry": row.name, "mean": row.mean} for row in suite.rows],
            }
            for suite in suites
        ],
    }
    # The second spelling of # keeps a title from being read as a command in a job log.
    return json.dumps(document, allow_nan=False).replace("##[", r"#\u0023[") + "\n"


def as_csv(boards: Sequence[Board]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, _CSV_COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for board in boards:
        for row in board.rows:
            writer.writerow({column: _cell(value) for column, value in _flat(board, row).items()})
    return text.getvalue()


def _cell(value: object) -> object:
    """The apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _identity(row: Row) -> dict[str, Any]:
    entry, arrivals = row.sheet.entry, row.contestant.arrivals
    return {
        "rank": row.rank.place if row.rank else None,
        "entry": entry.name,
        "title": entry.title,
        "modality": entry.modality,
        "family": entry.family,
        "runs": row.contestant.runs,
        "cmt_source": arrivals[0].source if arrivals else None,
    }


def _values(found: Any) -> dict[str, float | None]:
    return {axis: each.value if isinstance(each, Measured | Gain) else None for axis, each in found.items()}


def _reasons(found: Any) -> dict[str, str]:
    return {axis: each.reason for axis, each in found.items() if isinstance(each, Missing)}


def _costs(row: Row) -> dict[str, float | None]:
    return {name: getattr(row.sheet.cost, name) for name in _COSTS}


def _row(board: Board, row: Row) -> dict[str, Any]:
    return _identity(row) | {
        "scores": {metric: score and score.model_dump() for metric, score in row.sheet.scores.items()},
        "measures": _values(row.contestant.measures),
        "not_measured": _reasons(row.contestant.measures),
        "transfer": {target: each.model_dump() for target, each in (row.sheet.transfer or {}).items()},
        "fusion": _fusion(row.fusion) | {"dominated_by": board.dominators(row)} if row.fusion else None,
        "cost": _costs(row),
    }


def _fusion(fusion: Fusion) -> dict[str, Any]:
    gains = {axis: gain for axis, gain in fusion.gains.items() if isinstance(gain, Gain)}
    return {
        "verdict": fusion.verdict,
        "strongest_baseline": fusion.strongest,
        "paired_runs": fusion.runs,
        "profile": fusion.profile,
        "intervals": {axis: gain.interval for axis, gain in gains.items()},
        "against": {axis: gain.against for axis, gain in gains.items()},
        "not_measured": _reasons(fusion.gains),
        "baselines": [_baseline(baseline) for baseline in fusion.baselines],
    }


def _baseline(baseline: Baseline) -> dict[str, Any]:
    score = baseline.found.headline if isinstance(baseline.found, Contestant) else None
    return {
        "entry": baseline.name,
        "sides": baseline.sides,
        "score": score.mean if score else None,
        "interval_of_difference": baseline.difference.interval if baseline.difference else None,
    }


def _flat(board: Board, row: Row) -> dict[str, Any]:
    flat = board.key._asdict() | _identity(row) | _values(row.contestant.measures) | _costs(row)
    for metric, score in row.sheet.scores.items():
        if score:
            flat |= {metric: score.mean, f"{metric}_std": score.std}
    if fusion := row.fusion:
        flat |= {f"delta_{axis}": value for axis, value in fusion.profile.items()}
        flat |= {"verdict": fusion.verdict, "strongest_baseline": fusion.strongest}
        flat["dominated_by"] = " ".join(board.dominators(row))
        gain = fusion.gains["ssp"]
        if isinstance(gain, Gain) and gain.interval:
            flat["delta_ssp_low"], flat["delta_ssp_high"] = gain.interval
    return flat
