"""Sets of texts on disk: the unit that is counted, encoded, cached and handed to a worker."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from tagboard.contract import WORD_COLUMNS, count_words
from tagboard.files import built_once, digest_of
from tagboard.paths import cache_dir

_CSR_ARRAYS = ("data", "indices", "indptr")


class Texts(Sequence[str]):
    """Strings in an Arrow array; one becomes a Python object only when it is read."""

    def __init__(self, array: pa.Array | pa.ChunkedArray) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: Any) -> Any:
        return self.array[index].to_pylist() if isinstance(index, slice) else self.array[index].as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), 4096):
            yield from self[start : start + 4096]


def store_texts(texts: Sequence[str]) -> Path:
    """The folder of this set of texts. Its name is a digest of them, in order."""

    def write(folder: Path) -> None:
        table = pa.table({"text": pa.array(texts, pa.large_string())})
        with pa.ipc.new_file(str(folder / "texts.arrow"), table.schema) as file:
            file.write_table(table)

    return built_once(cache_dir("texts") / digest_of(texts)[:32], write)


def read_texts(text_set: Path) -> Texts:
    return Texts(pa.ipc.open_file(pa.memory_map(str(text_set / "texts.arrow"))).read_all()["text"])


def store_word_counts(text_set: Path) -> Path:
    def write(folder: Path) -> None:
        counts = count_words(read_texts(text_set))
        for name in _CSR_ARRAYS:
            np.save(folder / f"{name}.npy", getattr(counts, name))

    return built_once(cache_dir("words") / text_set.name, write)


def read_word_counts(folder: Path) -> csr_array:
    data, indices, indptr = (np.load(folder / f"{name}.npy") for name in _CSR_ARRAYS)
    return csr_array((data, indices, indptr), shape=(len(indptr) - 1, WORD_COLUMNS))
