"""How one dataset of the catalog is fetched and built."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

from tagboard.data.lock import locked
from tagboard.data.sources import Source, fetch, local_places
from tagboard.errors import TagboardError
from tagboard.files import digest_of, file_digest
from tagboard.progress import progress
from tagboard.schema.dataset import DatasetInfo

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

type Columns = dict[str, Any]
type Tables = tuple[Columns, Columns]
"""Nodes and edges, as `assemble` takes them."""


@dataclass(frozen=True)
class CatalogEntry:
    info: DatasetInfo
    read: Callable[..., Tables]
    """Takes the files, in order."""
    files: tuple[Source, ...] = ()
    nodes: int | None = None
    edges: int | None = None
    component: tuple[int, int] | None = None
    """Nodes and edges of the largest component. Every count that is given is checked."""
    tasks: tuple[str, ...] = ("link", "node")
    library: str | None = None
    """The installed package that it is built from."""
    memory_gb: int = 0
    """What converting it takes, where that is more than most machines have."""

    @property
    def name(self) -> str:
        return self.info.name

    def origin(self) -> str:
        if self.library:
            from importlib.metadata import version

            return f"{self.library} {version(self.library)}"
        return digest_of(file.sha256 or file.blob or file.name for file in self.files)

    def fetch(self) -> list[Path]:
        pins = entry.files if (entry := locked(self.name)) else {}
        return [fetch(self.name, file.pinned(pins.get(file.name))) for file in self.files]

    def checksums(self) -> dict[str, str]:
        """What the lock pins besides the content."""
        return {source.name: file_digest(path) for source, path in zip(self.files, self.fetch(), strict=True)}

    def whereabouts(self) -> str:
        """Of its source files. Nothing is downloaded to find out."""
        missing = [source for source in self.files if not local_places(self.name, source.name)]
        if not missing:
            return "files at hand"
        return "not downloaded" if all(source.url for source in missing) else "fetch by hand"

    def build(self) -> Dataset:
        self._check_memory()
        paths = self.fetch()
        return self._assembled(lambda: self.read(*paths), paths)

    def _assembled(self, read: Callable[[], Tables], paths: list[Path]) -> Dataset:
        from tagboard.data.assemble import assemble

        try:
            with progress(f"Converting {self.name}", None):
                dataset = assemble(self.info, *read(), drop_unknown=True)[0]
        except (LookupError, ValueError, EOFError, BadZipFile, pickle.UnpicklingError) as error:
            raise self._unexpected(paths, f"{type(error).__name__}: {error}") from error
        counts = [("nodes", self.nodes, dataset.num_nodes), ("edges", self.edges, len(dataset.edges))]
        if self.component:
            kept = dataset.link_nodes
            counts.append(("nodes in the largest component", self.component[0], kept.sum()))
            counts.append(("edges in the largest component", self.component[1], kept[dataset.edges[:, 0]].sum()))
        for what, expected, found in counts:
            if expected not in (None, found):
                raise self._unexpected(paths, f"{found:,} {what}, not {expected:,}")
        return dataset

    def _check_memory(self) -> None:
        import psutil

        if (installed := psutil.virtual_memory().total / 1e9) < self.memory_gb:
            raise TagboardError(
                f"Converting {self.name} takes about {self.memory_gb:,} GB of memory, and this machine has "
                f"{installed:,.0f} GB. Use a larger machine, or import a part of it with `tagboard data add`."
            )

    def _unexpected(self, paths: list[Path], fault: str) -> TagboardError:
        return TagboardError(
            f"The source files of {self.name} are not as expected ({fault}). Get them again, and report it if "
            "that does not help:" + "".join(f"\n  {path}" for path in paths)
        )
