"""Writes an encoder's output for one set of texts, so that an interrupted pass goes on where it stopped."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from tagboard.files import write_atomically
from tagboard.text.child import Child

_SAVE_EVERY_SECONDS = 20
_SENT_AT_ONCE = 4096


def fill_draft(draft: Path, texts: Sequence[str], child: Child, advance: Callable[[float], None]) -> int:
    """Returns the number of tokens. `advance` counts texts, each weighted by its length."""
    pieces = (texts[start : start + _SENT_AT_ONCE] for start in range(0, len(texts), _SENT_AT_ONCE))
    lengths = np.concatenate([event["lengths"] for piece in pieces for event in child.call("take", texts=piece)])
    offsets = np.concatenate([[0], lengths.cumsum()])
    tokens, (arrays, done), saved = int(offsets[-1]), _resumed(draft), time.monotonic()
    advance(np.sort(lengths)[::-1][:done].sum() / lengths.mean())
    for batch in child.call("encode", skip=done):
        rows = batch.pop("rows")
        for name, values in batch.items():
            if name not in arrays:
                shape = (tokens if name == "states" else len(texts), values.shape[1])
                arrays[name] = open_memmap(draft / f"{name}.npy", "w+", values.dtype, shape)
        arrays["embeddings"][rows] = batch["embeddings"]
        if "states" in batch:
            places = np.concatenate([np.arange(offsets[row], offsets[row + 1]) for row in rows])
            arrays["states"][places] = batch["states"]
        done += len(rows)
        if time.monotonic() - saved > _SAVE_EVERY_SECONDS or done == len(texts):
            for array in arrays.values():
                array.flush()
            write_atomically(draft / "progress.json", json.dumps({"done": done, "arrays": list(arrays)}))
            saved = time.monotonic()
        advance(lengths[rows].sum() / lengths.mean())
    np.save(draft / "offsets.npy", offsets)
    return tokens


def _resumed(draft: Path) -> tuple[dict[str, np.memmap], int]:
    try:
        progress = json.loads((draft / "progress.json").read_bytes())
        for name in progress["arrays"]:
            np.load(draft / f"{name}.npy", mmap_mode="r")  # fails on a short file, which "r+" would extend
        return {name: open_memmap(draft / f"{name}.npy", "r+") for name in progress["arrays"]}, progress["done"]
    except OSError, ValueError, EOFError:
        (draft / "progress.json").unlink(missing_ok=True)  # it must not come to describe the new files
        return {}, 0
