"""Source files: from the mirror or their own address, and never without their checksum."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from tagboard.errors import TagboardError
from tagboard.files import built_once, file_digest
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
    archived: str | None = None
    """A second address, for when the first is gone."""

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


def off_branch(repository: str, commit: str, path: str, *, blob: str, sha256: str | None = None) -> Source:
    """A file that a rewritten history left behind. GitHub serves it only for as long as a pull request holds the
    commit, whereas Software Heritage finds a file by its content."""
    archived = f"https://archive.softwareheritage.org/api/1/content/sha1_git:{blob}/raw/"
    return replace(on_github(repository, commit, path), sha256=sha256, blob=blob, archived=archived)


def unpinned(url: str) -> Source:
    """A file whose checksum the first lock will pin."""
    return Source(url.rpartition("/")[2], url)


class Unavailable(Exception):
    """One place failed; another may have it."""

    def __init__(self, reason: str, *, final: bool = False) -> None:
        super().__init__(reason)
        self.final = final


def local_places(dataset: str, name: str) -> list[Path]:
    """Where a dataset's file or folder lies on this machine, unchecked."""
    mirror = _mirror()
    folders = [Path(mirror).expanduser()] if mirror and "://" not in mirror else []
    paths = [folder / dataset / name for folder in (*folders, cache_dir("downloads"))]
    return [path for path in (*paths, _cached(dataset, name)) if path.exists()]


def downloaded(dataset: str, name: str, get: Callable[[Path], None]) -> Path:
    """What `get` writes to the path that it is given, in the cache. It is there whole, or not at all."""
    target = _cached(dataset, name)
    if target.exists():  # it has been tried, and found wanting
        shutil.rmtree(target.parent, ignore_errors=True)
    built_once(target.parent, lambda folder: get(folder / name))
    return target


def in_mirror(dataset: str, name: str) -> list[str]:
    """Its address, if the mirror is one."""
    mirror = _mirror()
    return [f"{mirror.rstrip('/')}/{dataset}/{quote(name)}"] if "://" in mirror else []


def fetch(dataset: str, source: Source) -> Path:
    """The checked file: in a mirror folder, or downloaded into the cache."""
    failures = []
    for path in filter(Path.is_file, local_places(dataset, source.name)):
        if (fault := source.fault(path)) is None:
            return path
        failures.append(f"{path}: {fault}")
        say(f"Not using {failures[-1]}")
    mirror, urls = _mirror(), in_mirror(dataset, source.name)
    if mirror and not urls and not (path := Path(mirror).expanduser() / dataset / source.name).exists():
        failures.append(f"{path}: no such file")
    for url in filter(None, [*urls, source.url, source.archived]):
        try:
            return downloaded(dataset, source.name, partial(download, url, source))
        except Unavailable as failure:
            failures.append(f"{shown(url)}: {failure}")
    if source.by_hand:
        failures.append(f"It has no address of its own: {source.by_hand}")
    raise TagboardError(
        f"Could not get {source.name} for {dataset}.\n"
        + "".join(f"  {failure}\n" for failure in failures)
        + f"To use a copy, set TAGBOARD_MIRROR to a folder or address that holds {dataset}/{source.name}."
    )


def download(url: str, source: Source, target: Path) -> None:
    for attempt in range(1, ATTEMPTS):
        try:
            return _attempt(url, source, target)
        except Unavailable as failure:
            if failure.final:
                raise
            say(f"{shown(url)}: {failure}. Trying again.")
            time.sleep(PAUSE_SECONDS * attempt)
    return _attempt(url, source, target)


def _attempt(url: str, source: Source, target: Path) -> None:
    import pooch
    import requests

    with progress(f"Downloading {source.name}", 1) as advance:
        try:
            downloader = pooch.HTTPDownloader(_Bar(advance), chunk_size=2**18, timeout=TIMEOUT_SECONDS)
            downloader(url, str(target), None)
        except requests.HTTPError as error:
            status = error.response.status_code
            raise Unavailable(f"HTTP {status}", final=status < 500 and status not in (408, 429)) from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise Unavailable("cut short, so its checksum cannot match") from error
        except requests.RequestException as error:
            raise Unavailable(f"no connection ({type(error).__name__})") from error
        if fault := source.fault(target):
            raise Unavailable(fault)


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


def _cached(dataset: str, name: str) -> Path:
    """In a folder of its own, as the cache may be a link to a mirror that `cache clear` must leave alone."""
    return cache_dir("downloads") / dataset / f"{name}.download" / name


def _mirror() -> str:
    return os.environ.get("TAGBOARD_MIRROR", "")


def shown(url: str) -> str:
    """Without the password that a mirror's address may hold."""
    return re.sub(r"(?<=://)[^/]*@", "", url)


def _blob_id(path: Path) -> str:
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(header, usedforsecurity=False)).hexdigest()
