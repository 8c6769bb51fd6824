"""The digests that catalog datasets and their frozen splits must have."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from tagboard.errors import TagboardError
from tagboard.files import write_atomically
from tagboard.schema.base import Digest, Record

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

LOCK_FILE = Path(__file__).with_name("lock.json")


class Locked(Record):
    digest: Digest
    """Of the dataset."""
    files: dict[str, Digest] = Field(default_factory=dict)
    """SHA-256 of each source file."""
    splits: dict[str, Digest] = Field(default_factory=dict)
    """By key: "node", "link/0" to "link/4", "hard/0" to "hard/4"."""


def locked(name: str) -> Locked | None:
    entry = json.loads(LOCK_FILE.read_bytes()).get(name)
    return None if entry is None else Locked.model_validate(entry)


def check_split(dataset: Dataset, key: str, digest: str) -> None:
    """`dataset` is the whole one, not its `for_links`."""
    entry = locked(dataset.name)
    if entry and entry.digest == dataset.digest and entry.splits.get(key, digest) != digest:
        raise TagboardError(
            f"Split {key} of {dataset.name} has the digest {digest[:12]}, but {entry.splits[key][:12]} is "
            "locked, so its scores would not be comparable. Reinstall Tagboard; if that does not help, "
            "report this with your platform and NumPy version."
        )


def write_lock(name: str, entry: Locked) -> None:
    entries = json.loads(LOCK_FILE.read_bytes()) | {name: entry.model_dump()}
    write_atomically(LOCK_FILE, json.dumps(entries, indent=2, sort_keys=True) + "\n")
