"""Writes that are whole or absent, and digests."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

_SIZES = ".sizes"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name beside `path` to write to; the file takes `path`'s place only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.{path.name}.part")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def built_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """A flat cache folder that `build` fills once, whatever the number of processes that want it.

    One that lost a file, or part of one, is built again.
    """
    if is_whole(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not is_whole(folder):
            draft = folder.with_name(f"{folder.name}.part")
            for leftover in (folder, draft):
                shutil.rmtree(leftover, ignore_errors=True)
            draft.mkdir()
            try:
                build(draft)
                (draft / _SIZES).write_text(_sizes(draft))
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def _sizes(folder: Path) -> str:
    return repr(sorted((file.name, file.stat().st_size) for file in folder.iterdir() if file.name != _SIZES))


def is_whole(folder: Path) -> bool:
    try:
        return (folder / _SIZES).read_bytes() == _sizes(folder).encode()
    except FileNotFoundError:
        return False


def digest_of(pieces: Iterable[str | bytes]) -> str:
    """SHA-256 of a sequence. Each piece follows its length, so ["ab", "c"] differs from ["a", "bc"]."""
    digest = hashlib.sha256()
    for piece in pieces:
        data = piece.encode() if isinstance(piece, str) else piece
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def visible_files(folder: Path) -> list[Path]:
    """A folder's files in a fixed order, without hidden ones and Python's caches."""
    return sorted(
        file
        for file in folder.rglob("*")
        if file.is_file()
        and not any(part.startswith(".") or part == "__pycache__" for part in file.relative_to(folder).parts)
    )


def folder_digest(folder: Path) -> str:
    return digest_of(
        piece for file in visible_files(folder) for piece in (file.relative_to(folder).as_posix(), file_digest(file))
    )
