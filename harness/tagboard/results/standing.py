"""How a result stands to the entry and the code that this machine has now."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tagboard.errors import TagboardError
from tagboard.results.entry_code import EntryCode, entry_code
from tagboard.results.identity import Version, code_digest, has_code
from tagboard.schema.entries import Entry, entry_folders, read_entry
from tagboard.schema.factsheet import Factsheet, ScoredEntry
from tagboard.schema.manifest import SIDES, NodeTable, OwnAblation
from tagboard.settings import find_setting


@dataclass(frozen=True)
class Standing:
    entry: Entry | None
    """The entry of that name as it is now, if it is in a submissions folder."""
    entry_changed: bool
    older_code: bool


def standing(sheet: Factsheet) -> Standing:
    """Nothing can be said of a model that Tagboard did not load itself."""
    if sheet.provenance.in_process or sheet.provenance.self_run:
        return Standing(None, False, False)
    try:
        entry = current_entry(sheet.entry)
    except TagboardError:  # it is being edited, or has been broken
        return Standing(None, True, False)
    if entry is None or sheet.task not in entry.manifest.tasks:
        is_gone = entry is not None or _folder_name(sheet.entry) in _folders(Path.cwd())
        return Standing(entry, is_gone, not is_gone and all(run.encoding_seconds is None for run in sheet.runs))
    code = _code(entry.folder, entry.manifest.table(sheet.task).model_dump_json())
    if not Version(entry.manifest, code.digest).scored(sheet):
        return Standing(entry, True, False)
    digest = code_digest(entry.manifest, code, find_setting(sheet.task, sheet.setting))
    return Standing(entry, False, not all(has_code(run, digest) for run in sheet.runs))


def current_entry(scored: ScoredEntry) -> Entry | None:
    entry = _entry_named(_folder_name(scored), Path.cwd())
    entry = entry and entry.variant(scored.variant)
    if entry is None or scored.ablation_of is None:
        return entry
    own = (side for side in SIDES if isinstance(getattr(entry.manifest.ablations, side, None), OwnAblation))
    return next((half for half in map(entry.ablation, own) if half.name == scored.name), None)


def forget_entries() -> None:
    """For a process that outlives a change to the entries."""
    for remembered in (_folders, _entry_named, _code):
        remembered.cache_clear()


def _folder_name(scored: ScoredEntry) -> str:
    return (scored.ablation_of or scored.name).partition("@")[0]


@cache
def _folders(looking_from: Path) -> dict[str, Path]:
    return entry_folders()


@cache
def _entry_named(name: str, looking_from: Path) -> Entry | None:
    folder = _folders(looking_from).get(name)
    return read_entry(folder) if folder else None


@cache
def _code(folder: Path, table: str) -> EntryCode:
    return entry_code(folder, NodeTable.model_validate_json(table))
