"""A graph as files, which is how it reaches a model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import vstack

from tagboard.contract import Graph, TokenStates
from tagboard.text.corpus import Texts, read_texts, read_word_counts


@dataclass(frozen=True)
class TextFiles:
    """Folders for one or more sets of texts, and their features. Each list has one folder per set."""

    texts: list[Path]
    words: list[Path]
    """Empty for an entry that reads no text."""
    encodings: dict[str, list[Path]]
    """By encoder. A folder holds embeddings.npy, float32 [texts, d]."""
    token_states: dict[str, list[Path]]
    """By encoder. A folder holds states.npy, float16 [tokens, d], and offsets.npy, int64 [texts + 1]."""

    def moved(self, move: Callable[[Path], Path]) -> TextFiles:
        """The same files, with each folder where `move` says that a worker finds it."""
        return replace(
            self,
            texts=[*map(move, self.texts)],
            words=[*map(move, self.words)],
            encodings={name: [*map(move, folders)] for name, folders in self.encodings.items()},
            token_states={name: [*map(move, folders)] for name, folders in self.token_states.items()},
        )


@dataclass(frozen=True)
class GraphFiles:
    files: TextFiles
    rows: NDArray
    """int64 [n]: each node's text, counting through the sets in turn."""
    edges: NDArray
    """int64 [E, 2]."""

    def open(self) -> Graph:
        """A new graph object that shares nothing writable with any other."""
        files, rows = self.files, self.rows
        texts = pa.chunked_array([chunk for folder in files.texts for chunk in read_texts(folder).array.chunks])
        in_order = np.array_equal(rows, np.arange(len(texts)))
        counts = [read_word_counts(folder) for folder in files.words]
        graph = Graph(
            Texts(texts if in_order else texts.take(rows)),
            self.edges,
            word_counts=vstack(counts, format="csr")[rows] if counts else None,
            embeddings={
                name: np.concatenate([np.load(folder / "embeddings.npy") for folder in folders])[rows]
                for name, folders in files.encodings.items()
            },
            token_states={name: _open_states(folders, rows) for name, folders in files.token_states.items()},
        )
        _ = graph.edge_index  # built now, so that no model is timed for it
        return graph


def _open_states(folders: list[Path], rows: NDArray) -> TokenStates:
    offsets = [np.load(folder / "offsets.npy") for folder in folders]
    return TokenStates(
        # Copy-on-write: torch can wrap the pages, and a model cannot change the cache.
        blocks=[np.asarray(np.load(folder / "states.npy", mmap_mode="c")) for folder in folders],
        block_of=np.repeat(np.arange(len(folders)), [len(each) - 1 for each in offsets])[rows],
        starts=np.concatenate([each[:-1] for each in offsets])[rows],
        lengths=np.concatenate([np.diff(each) for each in offsets])[rows],
    )
