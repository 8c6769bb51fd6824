"""The code and files that an entry loads, found by following its imports. None of it runs here."""

import csv
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import all_suffixes
from importlib.util import find_spec, resolve_name
from pathlib import Path

from tagboard.files import digest_of, file_digest
from tagboard.results.source_code import read_source
from tagboard.schema.entries import MANIFEST, entry_files
from tagboard.schema.manifest import TaskTable

# An entry runs in a scratch folder, so only with one of these can it find a file that it does not import.
_FINDS_FILES = frozenset(
    {"__file__", "__path__", "__spec__", "__loader__", "__import__", "co_filename", "importlib", "inspect", "pkgutil"}
)
_FOR_READERS = re.compile(r"\.|(readme|licen[cs]e|notice|changelog|citation)\b", re.IGNORECASE)


@dataclass(frozen=True)
class EntryCode:
    digest: str
    tagboard_imports: frozenset[str]
    """Which are no part of the digest."""


def entry_code(folder: Path, table: TaskTable) -> EntryCode:
    source = table.entry.partition(":")[0]
    trace = _Trace([(folder / source).parent, folder] if source.endswith(".py") else [folder])
    if source.endswith(".py"):
        trace.add(folder / source, folder, package="")
    else:
        trace.follow(table.entry.replace(":", "."), is_entry=True)
    mentioned = " ".join([*trace.words, repr(table.params)])
    for root, home in trace.searched:
        for file in entry_files(home):
            if file.name != MANIFEST and (not _FOR_READERS.match(file.name) or file.name in mentioned):
                trace.add(file, root, package="")
    pieces = (piece for named in sorted(trace.digests.values()) for piece in named)
    return EntryCode(digest_of(pieces), frozenset(trace.tagboard_imports))


@dataclass
class _Trace:
    own_roots: list[Path]
    digests: dict[Path, tuple[str, str]] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)
    tagboard_imports: set[str] = field(default_factory=set)
    searched: list[tuple[Path, Path]] = field(default_factory=list)
    """The folders whose code may open any file in them, each after the root that names start from."""

    def add(self, file: Path, root: Path, package: str) -> None:
        if file in self.digests:
            return
        is_own = root in self.own_roots
        name = file.relative_to(self.own_roots[-1] if is_own else root)
        if file.suffix != ".py":
            self.digests[file] = (name.as_posix(), file_digest(file))
            return
        code = read_source(file.read_bytes())
        self.digests[file] = (name.as_posix(), code.digest)
        self.words |= code.words
        if code.words & _FINDS_FILES or any(each.startswith("importlib") for each in code.imports):
            home = self.own_roots[-1] if is_own else root / name.parts[0]
            if (place := (self.own_roots[-1] if is_own else root, home)) not in self.searched and home.is_dir():
                self.searched.append(place)
        for imported in sorted(code.imports):
            with suppress(ImportError):
                self.follow(resolve_name(imported, package))

    def follow(self, name: str, is_entry: bool = False) -> None:
        parts = name.split(".")
        if parts[0] == "tagboard":
            self.tagboard_imports.add(name)
            return
        for root in (*self.own_roots, *self._outside_roots(parts[0], is_entry)):
            for depth in range(1, len(parts) + 1):
                for file in _module_files(root.joinpath(*parts[:depth])):
                    self.add(file, root, ".".join(file.parent.relative_to(root).parts))

    def _outside_roots(self, top: str, is_entry: bool) -> list[Path]:
        """Where a package of the user's own lies. The libraries are no part of an identity."""
        if top in sys.stdlib_module_names:
            return []
        try:
            spec = find_spec(top)
        except ImportError, ValueError:
            return []
        places = [*(spec.submodule_search_locations or [spec.origin or ""])] if spec else []
        roots = [Path(place).parent for place in places if place and Path(place).exists()]
        is_followed = is_entry or top in _installed_from_source()
        return [
            root
            for root in roots
            if is_followed or not _is_library_folder(root) or any(root / top in file.parents for file in self.digests)
        ]


def _module_files(stem: Path) -> Iterator[Path]:
    candidates = [stem / "__init__.py", *(stem.with_name(stem.name + suffix) for suffix in all_suffixes())]
    return (file for file in candidates if file.is_file())


def _is_library_folder(root: Path) -> bool:
    return root.name in ("site-packages", "dist-packages") or root.is_relative_to(sysconfig.get_path("stdlib"))


@cache
def _installed_from_source() -> set[str]:
    """Packages installed from a folder or a repository, whose version says nothing of their code."""
    origins = Path(sysconfig.get_path("purelib")).glob("*.dist-info/direct_url.json")
    records = [each.with_name("RECORD") for each in origins if "archive_info" not in each.read_text()]
    rows = (row for each in records if _by_installer(each) for row in csv.reader(each.read_text().splitlines()) if row)
    return {row[0].partition("/")[0].removesuffix(".py") for row in rows}


def _by_installer(record: Path) -> bool:
    """Conda's packages name the folder that they were built in."""
    installer = record.with_name("INSTALLER")
    return record.exists() and not (installer.exists() and installer.read_text().startswith("conda"))
