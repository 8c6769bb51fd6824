"""Cache folders that can tell whether they are still as they were written."""

import json
import os
import shutil
import zlib
from collections.abc import Sequence
from pathlib import Path

from tagboard.errors import TagboardError

_SEAL = ".seal"
_PIECE, _PIECES = 1 << 16, 32


def seal(files: Sequence[Path], folder: Path, tokens: int) -> None:
    """Moves `files` into `folder`, which appears whole or not at all. The caller holds its lock."""
    draft = folder.with_suffix(".sealing")
    for leftover in (draft, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir(parents=True)
    for file in files:
        if file.is_symlink() or not file.is_file():
            raise TagboardError(f"The encoder left no regular file at {file}.")
        file.rename(draft / file.name)
    (draft / _SEAL).write_text(json.dumps({"tokens": tokens, "files": _fingerprints(draft)}))
    draft.rename(folder)


def sealed_tokens(folder: Path) -> int | None:
    """The number of tokens that `folder` was made from; None if it is absent or damaged."""
    try:
        about = json.loads((folder / _SEAL).read_bytes())
        return about["tokens"] if about["files"] == _fingerprints(folder) else None
    except FileNotFoundError, ValueError, KeyError, TypeError:
        return None


def _fingerprints(folder: Path) -> dict[str, str]:
    return {file.name: _fingerprint(file) for file in folder.glob("*.npy")}


def _fingerprint(path: Path) -> str:
    """The size, and a checksum of evenly spread pieces: token states are too large to read at every use."""
    with path.open("rb") as file:
        size, checksum = os.fstat(file.fileno()).st_size, 0
        for start in [*range(0, size, max(_PIECE, size // _PIECES)), max(size - _PIECE, 0)]:
            file.seek(start)
            checksum = zlib.crc32(file.read(_PIECE), checksum)
    return f"{size}:{checksum}"
