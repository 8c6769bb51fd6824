"""What state each dataset is in on this machine. Nothing is downloaded or converted to find out."""

from dataclasses import dataclass

from tagboard.data import store
from tagboard.data.catalog import CATALOG, SUITES
from tagboard.data.lock import locked
from tagboard.errors import TagboardError


@dataclass(frozen=True)
class Listing:
    name: str
    nodes: int | None
    edges: int | None
    tasks: tuple[str, ...]
    suites: list[str]
    state: str
    checked: str
    is_here: bool
    """Whether it can be loaded without a download."""


def listings() -> list[Listing]:
    return [_listing(name) for name in (*CATALOG, *store.imported_names())]


def _listing(name: str) -> Listing:
    entry, pinned = CATALOG.get(name), locked(name)
    try:
        record = store.stored(name)
        is_damaged = bool(record and pinned and record.digest != pinned.digest)
    except TagboardError:
        record, is_damaged = None, True
    if entry is None:
        state, checked = "imported", "your own"
    elif entry.library:
        state, checked = "built in", "varies with SciPy"
    else:
        checked = "locked" if pinned else "not yet checked against the real files"
        state = "downloaded" if record else entry.whereabouts()
    known = record or entry
    return Listing(
        name=name,
        nodes=known.nodes if known else None,
        edges=known.edges if known else None,
        tasks=known.tasks if known else (),
        suites=[suite for suite, members in SUITES.items() if name in members],
        state="damaged" if is_damaged else state,
        checked=checked,
        is_here=is_damaged or state not in ("not downloaded", "fetch by hand"),
    )
