"""Source files: from the mirror or their own address, and never without their checksum."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from tagboard.errors import TagboardError
from tagboard.files import file_digest, replacing
from tagboard.paths import cache_dir
from tagboard.progress import progress, say

ATTEMPTS = 3
PAUSE_SECONDS = 1.0
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Source:
    name: str
    """The file's name in a mirror."""
    url: str | None
    """None for a file that only a person can fetch."""
    sha256: str | None = None
    blob: str | None = None
    """Its git object id, where that is all that is known."""
    by_hand: str = ""
    """Without an address, how to get it."""

    def pinned(self, sha256: str | None) -> Source:
        return replace(self, sha256=self.sha256 or sha256)

    def fault(self, path: Path) -> str | None:
        """Why `path` is not this file."""
        for expected, checksum in ((self.sha256, file_digest), (self.blob, _blob_id)):
            if expected and (found := checksum(path)) != expected:
                return f"wrong checksum: {found[:12]}, not {expected[:12]}, in {path.stat().st_size:,} bytes"
        with path.open("rb") as file:
            if file.read(100).lstrip().lower().startswith((b"<!doctype html", b"<html")):
                return "a web page, not the data"
        return None


def on_github(repository: str, commit: str, path: str, **checksum: str) -> Source:
    url = f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"
    return Source(path.rpartition("/")[2], url, **checksum)


def unpinned(url: str) -> Source:
    """A file whose checksum the first lock will pin."""
    return Source(url.rpartition("/")[2], url)


class _Failure(Exception):
    def __init__(self, reason: str, *, final: bool = False) -> None:
        super().__init__(reason)
        self.final = final


def local_copies(dataset: str, source: Source) -> list[Path]:
    """Where the file lies on this machine, unchecked."""
    mirror = _mirror()
    folders = [Path(mirror).expanduser()] if mirror and "://" not in mirror else []
    paths = [folder / dataset / source.name for folder in (*folders, cache_dir("downloads"))]
    return [path for path in paths if path.is_file()]


def fetch(dataset: str, source: Source) -> Path:
    """The checked file: in a mirror folder, or downloaded into the cache."""
    failures = []
    for path in local_copies(dataset, source):
        if (fault := source.fault(path)) is None:
            return path
        failures.append(f"{path}: {fault}")
        say(f"Not using {failures[-1]}")
    mirror = _mirror()
    urls = [f"{mirror.rstrip('/')}/{dataset}/{quote(source.name)}"] if "://" in mirror else []
    if mirror and not urls and not (path := Path(mirror).expanduser() / dataset / source.name).exists():
        failures.append(f"{path}: no such file")
    target = cache_dir("downloads") / dataset / source.name
    for url in filter(None, [*urls, source.url]):
        try:
            return _download_with_retries(url, source, target)
        except _Failure as failure:
            failures.append(f"{_shown(url)}: {failure}")
    if source.by_hand:
        failures.append(f"It has no address of its own: {source.by_hand}")
    raise TagboardError(
        f"Could not get {source.name} for {dataset}.\n"
        + "".join(f"  {failure}\n" for failure in failures)
        + f"To use a copy, set TAGBOARD_MIRROR to a folder or address that holds {dataset}/{source.name}."
    )


def _download_with_retries(url: str, source: Source, target: Path) -> Path:
    for attempt in range(1, ATTEMPTS):
        try:
            return _download(url, source, target)
        except _Failure as failure:
            if failure.final:
                raise
            say(f"{_shown(url)}: {failure}. Trying again.")
            time.sleep(PAUSE_SECONDS * attempt)
    return _download(url, source, target)


def _download(url: str, source: Source, target: Path) -> Path:
    import pooch
    import requests

    with replacing(target) as draft, progress(f"Downloading {source.name}", 1) as advance:
        try:
            downloader = pooch.HTTPDownloader(_Bar(advance), chunk_size=2**18, timeout=TIMEOUT_SECONDS)
            downloader(url, str(draft), None)
        except requests.HTTPError as error:
            status = error.response.status_code
            raise _Failure(f"HTTP {status}", final=status < 500 and status not in (408, 429)) from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise _Failure("cut short, so its checksum cannot match") from error
        except requests.RequestException as error:
            raise _Failure(f"no connection ({type(error).__name__})") from error
        if fault := source.fault(draft):
            raise _Failure(fault)
    return target


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch drives."""

    advance: Callable[[float], None]
    total: int = 0

    def update(self, size: int) -> None:
        if self.total:
            self.advance(size / self.total)

    def reset(self) -> None:
        pass

    close = reset


def _mirror() -> str:
    return os.environ.get("TAGBOARD_MIRROR", "")


def _shown(url: str) -> str:
    """Without the password that a mirror's address may hold."""
    return re.sub(r"(?<=://)[^/]*@", "", url)


def _blob_id(path: Path) -> str:
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(header, usedforsecurity=False)).hexdigest()
