"""What a word is, and how words are counted."""

import re
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np
from scipy.sparse import csr_array

WORD = re.compile(r"\w+")
WORD_COLUMNS = 2**18


def split_words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def count_by_vocabulary(texts: Iterable[str]) -> tuple[csr_array, list[str]]:
    """Exact float32 counts [n, V], and the word of each column, in order of first use."""
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    used, ends = array("i"), array("q", [0])
    for text in texts:
        used.extend(map(columns.__getitem__, split_words(text)))
        ends.append(len(used))
    counts = csr_array((np.ones(len(used), np.float32), used, ends), shape=(len(ends) - 1, len(columns)))
    counts.sum_duplicates()
    return counts, list(columns)


def count_words(texts: Iterable[str]) -> csr_array:
    """float32 counts [n, WORD_COLUMNS]. A word's column is its CRC-32, so it is the same in every dataset."""
    counts, vocabulary = count_by_vocabulary(texts)
    hashed = np.array([zlib.crc32(word.encode()) % WORD_COLUMNS for word in vocabulary], np.int32)
    return _merged(counts, hashed[counts.indices], WORD_COLUMNS)


def fold_columns(counts: csr_array, width: int) -> csr_array:
    """The same counts hashed into fewer columns."""
    return _merged(counts, counts.indices % width, width)


def _merged(counts: csr_array, columns: np.ndarray, width: int) -> csr_array:
    merged = csr_array((counts.data, columns, counts.indptr), shape=(counts.shape[0], width), copy=True)
    merged.sum_duplicates()
    return merged
