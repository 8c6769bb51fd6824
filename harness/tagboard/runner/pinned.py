"""A private copy of an entry. Its identity and its runs come from the copy, so edits reach neither."""

import shutil
import tempfile
import weakref
from dataclasses import dataclass
from pathlib import Path

from tagboard.files import claim
from tagboard.paths import cache_dir
from tagboard.results.entry_code import EntryCode, entry_code
from tagboard.results.identity import Version
from tagboard.schema.entries import Entry, entry_files
from tagboard.schema.factsheet import ScoredEntry
from tagboard.schema.versions import Task


class _Copy:
    """It lies in the cache, where a cluster's machines find it, and goes with this object."""

    def __init__(self, original: Path, sandbox: bool) -> None:
        cache_dir("runs").mkdir(parents=True, exist_ok=True)
        parent = claim(Path(tempfile.mkdtemp(dir=cache_dir("runs"))))
        weakref.finalize(self, shutil.rmtree, parent, ignore_errors=True)
        self.folder = parent / original.name
        self.folder.mkdir()
        # A stranger's link may point at your files, so in the sandbox a link stays a link.
        for file in entry_files(original, follow_links=not sandbox):
            target = self.folder / file.relative_to(original)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target, follow_symlinks=not sandbox)


@dataclass(frozen=True, eq=False)
class Pinned:
    original: Path
    manifest: ScoredEntry
    code: dict[Task, EntryCode]
    _copy: _Copy

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def folder(self) -> Path:
        return self._copy.folder

    def version(self, task: Task) -> Version:
        return Version(self.manifest, self.code[task].digest)


class Pins:
    """An entry, its halves and its variants share one copy."""

    def __init__(self, sandbox: bool) -> None:
        self._sandbox = sandbox
        self._copies: dict[Path, _Copy] = {}
        self._pinned: dict[tuple[Path, str], Pinned] = {}

    def __call__(self, entry: Entry) -> Pinned:
        if entry.folder not in self._copies:
            self._copies[entry.folder] = _Copy(entry.folder, self._sandbox)
        if (key := (entry.folder, entry.name)) not in self._pinned:
            copy, manifest = self._copies[entry.folder], entry.manifest
            code = {task: entry_code(copy.folder, manifest.table(task)) for task in manifest.tasks}
            self._pinned[key] = Pinned(entry.folder, manifest, code, copy)
        return self._pinned[key]
