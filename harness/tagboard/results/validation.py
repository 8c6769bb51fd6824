"""What `validate` checks beyond a file's own soundness: that a result is still of this entry, data and split."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tagboard.data import lock, store
from tagboard.errors import TagboardError
from tagboard.results.factsheets import Result, find_factsheets, read_result
from tagboard.schema.entries import MANIFEST, Entry, entry_folders, read_entry
from tagboard.schema.factsheet import Factsheet, ScoredEntry
from tagboard.schema.json_schemas import check_schema
from tagboard.schema.manifest import SIDES
from tagboard.schema.versions import PROTOCOL_VERSION


def find_documents(path: Path) -> list[Path]:
    """The manifests and factsheets at or under a path."""
    found = find_factsheets([path])
    if path.is_dir():
        found += sorted(each for each in path.rglob(MANIFEST) if "/." not in f"/{each.relative_to(path).as_posix()}")
    if not found:
        raise TagboardError(f"{path} holds no {MANIFEST} and no factsheet.")
    return found


def validate(path: Path) -> None:
    if path.suffix == ".toml":
        _validate_entry(path)
        return
    result = read_result(path)
    check_schema("factsheet", json.loads(path.read_bytes()), str(path))
    is_published = path.resolve().parts[-5:-3] == ("leaderboard", "results")
    faults = [*staleness(result.sheet), *(unpublishable(result) if is_published else ())]
    if faults:
        raise TagboardError(f"{path}: {'; '.join(faults)}. Score it again: {result.sheet.provenance.command}")


def _validate_entry(path: Path) -> None:
    if path.name != MANIFEST:
        raise TagboardError(f"{path}: a manifest is named {MANIFEST}.")
    entry = read_entry(path.parent)
    for baseline in entry.baselines():
        if lacking := set(entry.manifest.tasks) - set(baseline.manifest.tasks):
            raise TagboardError(f"{path}: its ablation {baseline.name} has no [{lacking.pop()}] table.")


def staleness(sheet: Factsheet) -> Iterator[str]:
    """Judged against what this machine has; the harness's own code does not count."""
    if sheet.protocol_version != PROTOCOL_VERSION:
        yield f"it is stale: it follows protocol {sheet.protocol_version}"
    entry = current_entry(sheet.entry)
    if entry and entry.manifest.digest != sheet.entry.digest:
        yield f"it is stale: {entry.folder} has changed"
    elif entry and entry.manifest != sheet.entry:
        yield f"its entry is not what {entry.folder / MANIFEST} says"
    datasets = {name: each.dataset_digest for name, each in (sheet.transfer or {}).items()}
    for name, digest in (datasets | {sheet.dataset.name: sheet.dataset.digest}).items():
        if (known := lock.locked(name) or store.stored(name)) and known.digest != digest:
            yield f"it is stale: the dataset {name} has changed"
    if locked := lock.locked(sheet.dataset.name):
        for run in sheet.runs:
            key = "node" if sheet.task == "node" else f"link/{run.seed}"
            if locked.splits.get(key, run.split_digest) != run.split_digest:
                yield f"it is stale: run {run.seed} did not use the locked split"


def unpublishable(result: Result) -> Iterator[str]:
    """The further rules for leaderboard/results."""
    sheet = result.sheet
    if result.path.resolve().parts[-3:] != (sheet.entry.name, sheet.dataset.name, f"{sheet.task}.json"):
        yield "it is not at <entry>/<dataset>/<task>.json"
    if current_entry(sheet.entry) is None:
        yield f"there is no entry {sheet.entry.name} in submissions/"
    if lock.locked(sheet.dataset.name) is None:
        yield f"the dataset {sheet.dataset.name} is not locked"
    if sheet.provenance.in_process:
        yield "it was scored in a notebook"
    for name, model in {**sheet.entry.encoders, **sheet.entry.downloads}.items():
        if model.revision is None:
            yield f"the model '{name}' has no revision in the manifest"


def current_entry(scored: ScoredEntry) -> Entry | None:
    """The entry of that name as it is now, if it is in a submissions folder."""
    entry = _entry_named(scored.ablation_of or scored.name, Path.cwd())
    if entry is None or scored.ablation_of is None:
        return entry
    sides = [side for side in SIDES if entry.manifest.ablations and entry.manifest.ablation_name(side) == scored.name]
    return entry.ablation(sides[0]) if sides else None


@cache
def _entry_named(name: str, looking_from: Path) -> Entry | None:
    folder = entry_folders().get(name)
    return read_entry(folder) if folder else None
