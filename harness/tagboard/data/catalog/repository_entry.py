"""A dataset that is read from its makers' repository, and that a mirror may hold ready converted."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tagboard.data.catalog.entry import CatalogEntry, Columns
from tagboard.data.lock import locked
from tagboard.data.repositories import Files, Repository
from tagboard.data.sources import Source, Unavailable, download, downloaded, in_mirror, local_places, shown
from tagboard.errors import TagboardError
from tagboard.files import file_digest, write_atomically
from tagboard.paths import store_dir
from tagboard.progress import progress, say

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

NODES, EDGES, LICENSE = CONVERTED = ("nodes.parquet", "edges.parquet", "LICENSE.txt")
"""What a mirror holds of a converted dataset."""
SMALLEST_CLASS = 40
MONTHS = Path(__file__).with_name("months")


@dataclass(frozen=True, kw_only=True)
class RepositoryEntry(CatalogEntry):
    """`read` takes the repository's `Files`."""

    repository: Repository
    notice: Callable[[Files], str]
    """Its licence and copyright notices, in the makers' words."""

    @property
    def license_file(self) -> Path:
        """Beside the stored tables, so that it goes wherever they are copied."""
        return store_dir() / self.name / LICENSE

    def origin(self) -> str:
        return self.repository.commit

    def checksums(self) -> dict[str, str]:
        return {LICENSE: file_digest(self.license_file)}

    def whereabouts(self) -> str:
        places = [*local_places(self.name, "repo"), *local_places(self.name, NODES)]
        return "files at hand" if places else "not downloaded"

    def build(self) -> Dataset:
        failures = []
        for place, get in self._ways():
            try:
                dataset, notice = get()
            except Unavailable as failure:
                failures.append(f"{shown(str(place))}: {failure}")
                say(f"Not using {failures[-1]}")
            else:
                write_atomically(self.license_file, notice)
                return dataset
        raise TagboardError(
            f"Could not get {self.name}.\n"
            + "".join(f"  {failure}\n" for failure in failures)
            + f"To use a copy, set TAGBOARD_MIRROR to a folder or address that holds {self.name}/repo, a git "
            f"repository with the commit {self.repository.commit}, or {self.name}/{NODES}, {EDGES} and {LICENSE}, "
            "as the data folder of a hosted board does."
        )

    def _ways(self) -> Iterator[tuple[Path | str, Callable[[], tuple[Dataset, bytes]]]]:
        """The nearest first."""
        for folder in local_places(self.name, "repo"):
            yield folder, partial(self._from_repository, folder)
        for table in local_places(self.name, NODES):
            yield table.parent, partial(self._from_converted, table.parent)
        mirrored = in_mirror(self.name, "")
        for url in mirrored:
            yield url, partial(self._from_site, url)
        for url in (*(f"{url}repo" for url in mirrored), *self.repository.urls):
            yield url, partial(self._from_remote, url)

    def _from_repository(self, folder: Path) -> tuple[Dataset, bytes]:
        files = self.repository.read(folder)
        return self._assembled(lambda: self.read(files), [folder]), self.notice(files).encode()

    def _from_remote(self, url: str) -> tuple[Dataset, bytes]:
        with progress(f"Fetching {shown(url)}", None):
            folder = downloaded(self.name, "repo", partial(self.repository.fetch, url))
        return self._from_repository(folder)

    def _from_converted(self, folder: Path) -> tuple[Dataset, bytes]:
        """Parquet's bytes change with its writer, so the content is what is checked."""
        import pyarrow.parquet as pq

        from tagboard.data.assemble import assemble

        if (pinned := locked(self.name)) is None:
            raise Unavailable("there is no lock to check a converted copy against")
        try:
            tables = (pq.ParquetFile(folder / name).read() for name in (NODES, EDGES))
            nodes, edges = (dict(zip(table.column_names, table.columns, strict=True)) for table in tables)
            dataset = assemble(self.info, nodes, edges)[0]
            fault = Source(LICENSE, None, pinned.files[LICENSE]).fault(folder / LICENSE)
        except (OSError, LookupError, ValueError, NotImplementedError, TagboardError) as error:
            raise Unavailable(f"not the converted dataset ({error})") from error
        if dataset.digest != pinned.digest:
            raise Unavailable(f"its content has the digest {dataset.digest[:12]}, not {pinned.digest[:12]}")
        if fault:
            raise Unavailable(f"{LICENSE}: {fault}")
        return dataset, (folder / LICENSE).read_bytes()

    def _from_site(self, url: str) -> tuple[Dataset, bytes]:
        with TemporaryDirectory() as folder:
            for name in CONVERTED:
                download(url + name, Source(name, None), Path(folder, name))
            return self._from_converted(Path(folder))


def classes(names: Sequence[str]) -> list[str]:
    """A label per node. A class too small to split and score leaves its nodes unlabelled."""
    sizes = Counter(names)
    return [name if sizes[name] >= SMALLEST_CLASS else "" for name in names]


def edge_columns(neighbours: Mapping[str, Sequence[str]]) -> Columns:
    return {
        "source": [node for node, others in neighbours.items() for _ in others],
        "target": [other for others in neighbours.values() for other in others],
    }


def months(dataset: str) -> list[date]:
    """When each node appeared, in the order of the nodes' paths. `scripts/months.py` takes them from the history."""
    return [date.fromisoformat(f"{month}-01") for month in (MONTHS / f"{dataset}.txt").read_text().split()]
