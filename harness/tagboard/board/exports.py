"""Boards for programs, as JSON and CSV. Scores are fractions, and what is missing is null or empty."""

import csv
import io
import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tagboard.board.boards import Board, Row
from tagboard.board.gains import Baseline, Fusion, Gain
from tagboard.board.layout import one_line
from tagboard.board.measures import Contestant, Measured, Missing
from tagboard.board.ranks import Rank
from tagboard.board.suites import Suite, SuiteRow
from tagboard.files import replacing, write_atomically
from tagboard.metrics.equations import AXES

# These columns are always there; any other metric follows at the end.
_USUAL_METRICS = ("mrr_edge", "mrr_hard", "mrr_pool", "hits@50", "hits@100", "auc", "accuracy", "macro_f1")
_COSTS = (
    "fit_seconds",
    "warm_seconds_per_query",
    "cold_seconds_per_query",
    "peak_memory_bytes",
    "parameters",
    "encoder_parameters",
)
_PROMPT_COSTS = ("calls", "input_tokens", "output_tokens", "seconds", "dollars")
_CSV_COLUMNS = [
    *("task", "dataset", "rank", "entry", "title", "modality", "family", "runs"),
    *(column for metric in _USUAL_METRICS for column in (metric, f"{metric}_std")),
    *AXES,
    *("cmt_source", "verdict", "strongest_baseline", "delta_ssp", "delta_ssp_low", "delta_ssp_high"),
    *(f"delta_{axis}" for axis in AXES[1:-1]),
    "dominated_by",
    *_COSTS,
    *("protocol_version", "dataset_digest", "split_digest"),
    *("setting", "sample", "position", "worst_rank", "marks", "validation", "best_without_language_model"),
    *("borrowed_halves", "seconds_from_text", "memory_bytes_from_text"),
    *(f"prompt_{name}" for name in _PROMPT_COSTS),
    "not_reproducible",
]


def as_json(boards: Sequence[Board], suites: Sequence[Suite] = (), entries: Collection[str] = ()) -> str:
    """With `entries`, only their rows. Ranks and gains stay those of the whole board."""
    document = {
        "boards": [
            board.key._asdict()
            | {
                "headline": board.headline,
                "best_without_language_model": _name(board.best_without_lm),
                "rows": [_row(board, row) for row in _only(entries, board.rows)],
            }
            for board in boards
        ],
        "suites": [
            {
                "suite": suite.name,
                "task": suite.task,
                "setting": suite.setting,
                "datasets": [board.dataset.name for board in suite.boards],
                "best_without_language_model": _name(suite.best_without_lm),
                "rows": [_suite_row(line) for line in _only(entries, suite.rows)],
            }
            for suite in suites
        ],
    }
    # The second spelling of # keeps a title from being read as a command in a job log.
    return json.dumps(document, allow_nan=False).replace("##[", r"#\u0023[") + "\n"


def as_csv(boards: Sequence[Board], entries: Collection[str] = ()) -> str:
    others = dict.fromkeys(metric for board in boards for metric in board.metrics if metric not in _USUAL_METRICS)
    columns = [*_CSV_COLUMNS, *(column for metric in others for column in (metric, f"{metric}_std"))]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for board in boards:
        for row in _only(entries, board.rows):
            writer.writerow({column: _cell(value) for column, value in _flat(board, row).items()})
    return text.getvalue()


def write_rows(rows: Sequence[dict[str, Any]], path: Path) -> None:
    """As Parquet, or else as CSV."""
    if path.suffix.lower() == ".parquet":
        with replacing(path) as draft:
            pq.write_table(pa.Table.from_pylist(rows), draft)
        return
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(_cell, line) for line in (rows[0], *(row.values() for row in rows)))
    write_atomically(path, text.getvalue())


def _only[Line: Row | SuiteRow](entries: Collection[str], rows: Sequence[Line]) -> list[Line]:
    return [row for row in rows if not entries or row.name in entries]


def _name(row: Row | SuiteRow | None) -> str | None:
    return row.name if row else None


def _rank(rank: Rank | None) -> dict[str, int | None]:
    places = (rank.best, rank.worst, rank.position) if rank else (None,) * 3
    return dict(zip(("rank", "worst_rank", "position"), places, strict=True))


def _suite_row(line: SuiteRow) -> dict[str, Any]:
    fusion = line.fusion and {
        "verdict": line.fusion.verdict,
        "profile": {"ssp": line.fusion.value},
        "intervals": {"ssp": line.fusion.interval},
        "verdicts": {each.fused.sheet.dataset.name: each.verdict for each in line.fusion.per_dataset},
        "borrowed_halves": line.fusion.per_dataset[0].borrowed_halves,
    }
    return _rank(line.rank) | {"entry": line.name, "mean": line.mean, "marks": line.marks, "fusion": fusion}


def _cell(value: object) -> object:
    """The apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _identity(row: Row) -> dict[str, Any]:
    entry, arrivals = row.sheet.entry, row.contestant.arrivals
    return {
        **_rank(row.rank),
        "entry": row.name,
        "title": row.title,
        "marks": row.marks,
        "modality": entry.modality,
        "family": entry.family,
        "runs": row.contestant.runs,
        "not_reproducible": row.sheet.provenance.not_reproducible,
        "cmt_source": arrivals[0].source if arrivals else None,
    }


def _values(found: Any) -> dict[str, float | None]:
    return {axis: each.value if isinstance(each, Measured | Gain) else None for axis, each in found.items()}


def _reasons(found: Any) -> dict[str, str]:
    return {axis: each.reason for axis, each in found.items() if isinstance(each, Missing)}


def _costs(row: Row) -> dict[str, float | None]:
    cost = row.sheet.cost
    prompts = {name: [getattr(each, name) for each in cost.language_models.values()] for name in _PROMPT_COSTS}
    return {name: getattr(cost, name) for name in _COSTS} | {
        **{f"prompt_{name}": sum(parts) if parts and None not in parts else None for name, parts in prompts.items()},
        "seconds_from_text": row.contestant.seconds_from_text,
        "memory_bytes_from_text": row.contestant.memory_from_text,
    }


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
        "left_out": fusion.left_out,
        "borrowed_halves": fusion.borrowed_halves,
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
    flat |= {"marks": "; ".join(row.marks), "validation": row.contestant.validation()}
    flat["best_without_language_model"] = _name(board.best_without_lm)
    for metric, score in row.sheet.scores.items():
        if score:
            flat |= {metric: score.mean, f"{metric}_std": score.std}
    if fusion := row.fusion:
        flat |= {f"delta_{axis}": value for axis, value in fusion.profile.items()}
        flat |= {"verdict": fusion.verdict, "strongest_baseline": fusion.strongest}
        flat["dominated_by"] = " ".join(board.dominators(row))
        flat["borrowed_halves"] = " ".join(fusion.borrowed_halves.values())
        if fusion.interval:
            flat["delta_ssp_low"], flat["delta_ssp_high"] = fusion.interval
    return flat
