"""Per-query outcomes, and their form on disk: Parquet with a row per run and test query."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tagboard.measures.measure import Columns, FinishedRun


def to_parquet(runs: Sequence[FinishedRun], note: str = "") -> bytes:
    sizes = [len(each.outcomes["words"]) for each in runs]
    columns = {
        "run": np.repeat([each.run.seed for each in runs], sizes).astype(np.int32),
        "query": np.concatenate([np.arange(size, dtype=np.int32) for size in sizes]),
    }
    for name in sorted({name for each in runs for name in each.outcomes}):
        blank = "" if any(each.outcomes.get(name, np.empty(0)).dtype.kind == "U" for each in runs) else np.nan
        columns[name] = np.concatenate(
            [each.outcomes.get(name, np.full(size, blank)) for each, size in zip(runs, sizes, strict=True)]
        )
    table = pa.table({name: _to_arrow(values) for name, values in columns.items()}, metadata={"note": note})
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_statistics=False)
    return sink.getvalue().to_pybytes()


def from_parquet(content: bytes) -> tuple[dict[int, Columns], str]:
    """The columns of each run by its seed, and the note."""
    table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    columns = {name: _from_arrow(table[name].combine_chunks()) for name in table.column_names}
    seeds = columns.pop("run")
    del columns["query"]
    runs = {int(seed): {name: values[seeds == seed] for name, values in columns.items()} for seed in np.unique(seeds)}
    return runs, (table.schema.metadata or {}).get(b"note", b"").decode()


# Numbers cross by buffer: pyarrow's own conversions import pandas, which takes longer than a rerun may.
def _to_arrow(values: NDArray) -> pa.Array:
    if values.dtype.kind == "U":
        return pa.array(values.tolist(), pa.string())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def _from_arrow(array: pa.Array) -> NDArray:
    return np.array(array.to_pylist(), str) if pa.types.is_string(array.type) else np.from_dlpack(array)
