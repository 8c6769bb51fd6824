"""Datasets on disk: a small JSON record and a few Parquet files each."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from filelock import FileLock
from pydantic import ValidationError

from tagboard.data.catalog import CATALOG
from tagboard.data.catalog.entry import CatalogEntry
from tagboard.data.lock import locked
from tagboard.errors import TagboardError, did_you_mean
from tagboard.files import write_atomically
from tagboard.paths import store_dir
from tagboard.schema.base import Digest, Record, explain
from tagboard.schema.dataset import DatasetInfo

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

FORMAT_VERSION = 2
_READABLE_VERSIONS = (1, 2)  # 2 added times, sides and given negatives
_RECORD = "dataset.json"
_TABLES = ("nodes", "edges", "negatives")


class StoredDataset(Record):
    format_version: int = FORMAT_VERSION
    info: DatasetInfo
    digest: Digest
    nodes: int
    edges: int
    classes: int
    tasks: tuple[Literal["link", "node"], ...]
    why_not: dict[str, str]
    """For each other task, why the dataset cannot serve it."""
    origin: str = ""
    """What a catalog dataset was converted from; it is converted again when that changes."""


def imported_names() -> list[str]:
    return sorted({record.parent.name for record in store_dir().glob(f"*/{_RECORD}")} - CATALOG.keys())


def stored(name: str) -> StoredDataset | None:
    """The record, if the dataset is ready on this machine."""
    path = store_dir() / name / _RECORD
    entry = CATALOG.get(name)
    try:
        fields = dict(json.loads(path.read_bytes()))
        if fields.get("format_version") not in _READABLE_VERSIONS:
            if entry:
                return None
            raise TagboardError(f"Another version of Tagboard stored {name}. {remedy(name)}")
        record = StoredDataset.model_validate(fields)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError) as error:
        raise TagboardError(f"{path} is damaged. {remedy(name)}") from error
    if entry and record.origin != entry.origin():
        return None
    return record.model_copy(update={"info": entry.info if entry else record.info.model_copy(update={"name": name})})


def describe(name: str) -> StoredDataset:
    """What is known of a dataset without reading it. One of the catalog is converted on first use."""
    if name not in CATALOG and name not in imported_names():
        raise TagboardError(
            f"There is no dataset '{name}'.{did_you_mean(name, [*CATALOG, *imported_names()])} "
            "`tagboard data list` shows them all, and `tagboard data add` imports your own."
        )
    record = stored(name)
    if record is None:
        with _exclusively(name):
            record = stored(name) or _write(convert(CATALOG[name]), CATALOG[name].origin())
    if (entry := locked(name)) and entry.digest != record.digest:
        raise TagboardError(f"The stored {name} is not the locked one. {remedy(name)}")
    return record


def load(name: str) -> Dataset:
    """A dataset of the catalog, or one that was imported."""
    from tagboard.data.parquet import read_dataset

    record = describe(name)
    try:
        dataset = read_dataset(record.info, *_tables(name, record.digest))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise TagboardError(f"The stored {name} cannot be read ({error}). {remedy(name)}") from error
    if dataset.digest != record.digest:
        raise TagboardError(f"The stored {name} was changed on disk. {remedy(name)}")
    return dataset


def convert(entry: CatalogEntry) -> Dataset:
    """Builds a catalog dataset from its source files, and checks it against the lock."""
    dataset = entry.build()
    if (expected := locked(entry.name)) and expected.digest != dataset.digest:
        raise TagboardError(
            f"{entry.name} converted to the digest {dataset.digest[:12]}, but {expected.digest[:12]} is locked. "
            "Reinstall Tagboard; if that does not help, report this with your platform and pyarrow version."
        )
    return dataset


def named(name: str) -> DatasetInfo:
    """The description of a user's dataset."""
    if name.lower() in CATALOG:
        raise TagboardError(f"'{name}' is a dataset of the catalog. Choose another name.")
    try:
        return DatasetInfo(name=name)
    except ValidationError as error:
        raise TagboardError(f"That cannot name a dataset:\n{explain(error)}") from error


def check_free(name: str, *, force: bool) -> None:
    named(name)
    if not force and (store_dir() / name / _RECORD).exists():
        raise TagboardError(f"There is already a dataset '{name}'. Choose another name, or replace it with --force.")


def save(dataset: Dataset, *, force: bool = False) -> StoredDataset:
    """Keeps a dataset under its name, for `tagboard run -d NAME` and `tagboard.load`."""
    check_free(dataset.name, force=force)
    with _exclusively(dataset.name):
        check_free(dataset.name, force=force)
        return _write(dataset)


def _write(dataset: Dataset, origin: str = "") -> StoredDataset:
    """The record goes last and names its tables, so an interrupted write leaves the old dataset whole."""
    from tagboard.data.parquet import write_dataset
    from tagboard.data.tasks import obstacles

    why_not = obstacles(dataset)
    record = StoredDataset(
        info=dataset.info,
        digest=dataset.digest,
        nodes=dataset.num_nodes,
        edges=len(dataset.edges),
        classes=len(dataset.class_names),
        tasks=tuple(task for task in ("link", "node") if task not in why_not),
        why_not=why_not,
        origin=origin,
    )
    folder, tables = store_dir() / dataset.name, _tables(dataset.name, dataset.digest)
    write_dataset(dataset, *tables)
    write_atomically(folder / _RECORD, record.model_dump_json(indent=2))
    for outdated in {path for kind in _TABLES for path in folder.glob(f"{kind}-*.parquet")} - set(tables):
        outdated.unlink()
    return record


def _tables(name: str, digest: str) -> list[Path]:
    return [store_dir() / name / f"{kind}-{digest[:12]}.parquet" for kind in _TABLES]


def _exclusively(name: str) -> FileLock:
    store_dir().mkdir(parents=True, exist_ok=True)
    return FileLock(store_dir() / f".{name}.lock")


def remedy(name: str) -> str:
    if name in CATALOG:
        return f"Delete {store_dir() / name}, and it will be converted again."
    return f"Import it again with `tagboard data add {name} --force`."
