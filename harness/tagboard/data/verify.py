"""Checks a dataset from its source files to its splits, and locks it."""

from collections.abc import Iterator

from tagboard.data import lock, store
from tagboard.data.catalog import CATALOG
from tagboard.data.dataset import Dataset
from tagboard.data.tasks import link_split_count
from tagboard.errors import TagboardError

HARD_LOCK_NODES = 5_000
"""On larger graphs the hard lists take too long to draw for a routine check."""


def verify(name: str, *, write_lock: bool = False) -> str:
    """Says what was checked. Writing only adds to the lock: a digest that is in it never changes."""
    entry, pinned = CATALOG.get(name), lock.locked(name)
    record = store.describe(name)
    if write_lock and (entry is None or entry.library):
        raise TagboardError(f"{name} cannot be locked: only the catalog's downloaded datasets can.")
    dataset = store.load(name)
    if entry is None:
        return "the stored tables match their digest"
    if store.convert(entry).digest != dataset.digest:
        raise TagboardError(f"The stored {name} differs from what its sources give. {store.remedy(name)}")
    if pinned is None and not write_lock:
        return "the stored tables match their sources; not locked"
    splits = dict(_split_digests(dataset, record.tasks))
    for key, digest in splits.items():
        lock.check_split(dataset, key, digest)
    if pinned and not write_lock:
        return f"sources, content and {len(splits.keys() & pinned.splits.keys())} split digests match the lock"
    lock.write_lock(name, lock.Locked(digest=dataset.digest, files=entry.checksums(), splits=splits))
    return f"locked in {lock.LOCK_FILE}"


def _split_digests(dataset: Dataset, tasks: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if "node" in tasks:
        yield "node", dataset.node_split().digest
    for index in range(link_split_count(dataset) if "link" in tasks else 0):
        split = dataset.link_split(index)
        yield f"link/{index}", split.digest
        if dataset.for_links.num_nodes <= HARD_LOCK_NODES and split.hard_digest:
            yield f"hard/{index}", split.hard_digest
