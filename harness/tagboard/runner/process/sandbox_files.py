"""What a sandboxed worker sees of the entry and of the cache."""

import shutil
from dataclasses import replace
from pathlib import Path

from tagboard.files import visible_files
from tagboard.tasks.graph_files import GraphFiles

ENTRY_INSIDE = Path("/entry")
_INSIDE = Path("/graphs")


class SandboxFiles:
    """A read-only folder in the sandbox. A graph's files appear in it with the first call that needs them."""

    def __init__(self, folder: Path, entry: Path) -> None:
        self._outside = folder / "graphs"
        self._outside.mkdir()
        self._delivered: dict[Path, Path] = {}
        # A copy of the files that the entry's digest covers, so not its .git or .env. Links are not followed.
        copy = folder / "entry"
        copy.mkdir()
        for file in visible_files(entry):
            target = copy / file.relative_to(entry)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target, follow_symlinks=False)
        self.mounts = {_INSIDE: self._outside, ENTRY_INSIDE: copy}

    def deliver(self, graph: GraphFiles) -> GraphFiles:
        return replace(graph, files=graph.files.moved(self._deliver_folder))

    def _deliver_folder(self, source: Path) -> Path:
        if source not in self._delivered:
            target = self._outside / str(len(self._delivered))
            target.mkdir()
            for file in visible_files(source):
                try:
                    (target / file.name).hardlink_to(file)
                except OSError:  # another file system, or another user's file
                    shutil.copyfile(file, target / file.name)
            self._delivered[source] = _INSIDE / target.name
        return self._delivered[source]
