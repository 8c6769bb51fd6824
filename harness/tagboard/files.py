"""Files and cache folders that are whole or absent, and digests."""

import hashlib
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

_SEAL = ".seal"
_PIECE, _PIECES = 1 << 16, 32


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


def built_once(
    folder: Path, build: Callable[[Path], None], *, resumes: bool = False, on_wait: Callable[[], None] = lambda: None
) -> Path:
    """A cache folder that `build` fills once, whatever the number of processes that want it.

    One whose files have changed is built again. If `resumes`, `build` finds what an interrupted one left.
    """
    if is_whole(folder):
        return folder
    with _locked(lock_of(folder), on_wait):
        if not is_whole(folder):
            draft = folder.with_name(f"{folder.name}.part")
            for leftover in [folder] if resumes else [folder, draft]:
                shutil.rmtree(leftover, ignore_errors=True)
            try:
                build(claim(draft))
                (draft / _SEAL).write_bytes(_contents(draft))
                draft.rename(folder)
            finally:
                if not (resumes and any(file.name != _SEAL for file in draft.glob("*"))):
                    shutil.rmtree(draft, ignore_errors=True)
    return folder


def is_whole(folder: Path) -> bool:
    try:
        return (folder / _SEAL).read_bytes() == _contents(folder)
    except FileNotFoundError:
        return False


def claim(folder: Path) -> Path:
    """Makes a folder that is Tagboard's alone, so that `tagboard cache clear` may delete it."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _SEAL).touch()
    return folder


def is_claimed(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (_SEAL, ".sizes"))  # the second is Tagboard 0.1's


def lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name.removesuffix('.part')}.lock")


@contextmanager
def _locked(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path, blocking=False))
        except Timeout:
            on_wait()
            stack.enter_context(FileLock(path))
        yield


def _contents(folder: Path) -> bytes:
    """Each file's size. Only the top ones get a checksum too: installed packages have thousands below."""
    facts = [
        (file.relative_to(folder).as_posix(), file.stat().st_size, file.parent == folder and _sampled_checksum(file))
        for file in visible_files(folder)
    ]
    return repr(facts).encode()


def _sampled_checksum(path: Path) -> int:
    """Of evenly spread pieces: weights and token states are too large to read at every use."""
    with path.open("rb") as file:
        size, checksum = os.fstat(file.fileno()).st_size, 0
        for start in [*range(0, size, max(_PIECE, size // _PIECES)), max(size - _PIECE, 0)]:
            file.seek(start)
            checksum = zlib.crc32(file.read(_PIECE), checksum)
    return checksum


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
