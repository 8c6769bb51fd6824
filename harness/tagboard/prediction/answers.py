"""The answers that another program wrote for one run, joined to its queries by `query_id`."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagboard.data.importing.layout import Request
from tagboard.data.importing.options import Options
from tagboard.data.importing.rows import Origin
from tagboard.data.importing.table import Column, Table, holds_lists, matches
from tagboard.errors import TagboardError
from tagboard.prediction.questions import IDS_PER_RUN
from tagboard.tasks.queries import Batch

_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"


def answers_file(folder: Path) -> Path | None:
    found = sorted(path for path in folder.glob("answers.*", case_sensitive=False) if path.is_file())
    if found[1:]:
        raise TagboardError(f"{folder} holds {' and '.join(path.name for path in found)}. Keep one.")
    return next(iter(found), None)


def read_answers(path: Path, batch: Batch, run: int) -> NDArray:
    """In the order of the batch, and shaped as a model would give them."""
    origin = Origin.file(path)
    with origin.named_in_errors():
        table = origin.open(Request("nodes", Options(id_column="query_id")))
        if not isinstance(table, Table):
            raise TagboardError("answers are a table with a column query_id, not a bare array.")
        columns = {name.strip().casefold(): at for at, name in enumerate(table.names)}
        exact = {name: at for at, name in enumerate(table.names)}

        def column(name: str) -> Column | None:
            at = exact.get(name, columns.get(name.casefold()))
            return None if at is None else table.column(at)

        if (written := column("query_id")) is None:
            raise TagboardError(f"there is no column query_id, only {', '.join(map(repr, table.names[:20]))}.")
        values = _class_scores(column, batch.known.class_names) if batch.known else _scores(column)
        is_row = pc.not_equal(written, "").to_numpy() | np.isfinite(values.reshape(len(values), -1)).any(axis=1)
        ids, values, wanted = (
            _numbers(written)[is_row],
            values[is_row],
            run * IDS_PER_RUN + np.arange(len(batch.queries)),
        )
        distinct, counts = np.unique(ids, return_counts=True)
        _refuse(np.array(written.filter(is_row).filter(~np.isin(ids, wanted)).to_pylist()), "that are not of this run")
        _refuse(distinct[counts > 1].astype(np.int64), "that are answered more than once")
        _refuse(np.setdiff1d(wanted, distinct), "that have no answer")
        values = values[np.argsort(ids)]
        what = "is no class, or no finite number" if batch.known else "is no finite number"
        _refuse(wanted[~np.isfinite(values.reshape(len(values), -1)).all(axis=1)], f"whose answer {what}")
    return values


def _scores(column: Callable[[str], Column | None]) -> NDArray:
    if (scores := column("score")) is None:
        raise TagboardError("there is no column score.")
    return _numbers(scores)


def _class_scores(column: Callable[[str], Column | None], names: Sequence[str]) -> NDArray:
    by_class = [column(name) for name in names]
    if all(each is not None for each in by_class):
        return np.stack([_numbers(each) for each in by_class], axis=1)
    if (labels := column("label")) is None:
        lacking = next(name for name, each in zip(names, by_class, strict=True) if each is None)
        raise TagboardError(f"there is neither a column label, nor one for each class: {lacking!r} has none.")
    places = pc.index_in(pc.utf8_trim_whitespace(labels), pa.array(names, labels.type)).fill_null(-1).to_numpy()
    return np.where(places[:, None] < 0, np.nan, places[:, None] == np.arange(len(names)))


def _numbers(column: Column) -> NDArray:
    """NaN for what is none. A comma that stands alone among digits is a decimal one."""
    if holds_lists(column):
        raise TagboardError("a column holds lists. Give one number in each cell.")
    cells = pc.replace_substring(pc.utf8_trim_whitespace(column), ",", ".")
    return pc.if_else(matches(cells, _NUMBER), cells, None).cast(pa.float64()).to_numpy()


def _refuse(ids: NDArray, what: str) -> None:
    if len(ids):
        more = f" and {len(ids) - 10:,} more" if len(ids) > 10 else ""
        raise TagboardError(f"there are queries {what}: query_id {', '.join(str(id_)[:40] for id_ in ids[:10])}{more}.")
