"""What `validate` checks beyond a file's own soundness: that a result is still of this entry, data and split."""

import json
from collections.abc import Iterator
from pathlib import Path

from tagboard.data import lock, store
from tagboard.errors import TagboardError
from tagboard.results.factsheets import Result, find_factsheets, is_published, path_of, read_result
from tagboard.results.migration import upgraded
from tagboard.results.standing import current_entry, standing
from tagboard.schema.entries import MANIFEST, read_entry
from tagboard.schema.factsheet import Factsheet
from tagboard.schema.json_schemas import check_schema
from tagboard.settings import find_setting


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
    check_schema("factsheet", upgraded(json.loads(path.read_bytes())), str(path))
    faults = [*staleness(result.sheet), *(unpublishable(result) if is_published(path) else ())]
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
    setting = find_setting(sheet.task, sheet.setting)
    if sheet.protocol_version != setting.version:
        yield f"it is stale: it follows protocol {sheet.protocol_version}"
    if (now := standing(sheet)).entry_changed:
        yield f"it is stale: {now.entry.folder if now.entry else sheet.entry.name} has changed"
    datasets = {name: each.dataset_digest for name, each in (sheet.transfer or {}).items()}
    for name, digest in (datasets | {sheet.dataset.name: sheet.dataset.digest}).items():
        if (known := lock.locked(name) or store.stored(name)) and known.digest != digest:
            yield f"it is stale: the dataset {name} has changed"
    if locked := lock.locked(sheet.dataset.name):
        for run in sheet.runs:
            if locked.splits.get(setting.lock_key(run.seed), run.split_digest) != run.split_digest:
                yield f"it is stale: run {run.seed} did not use the locked split"


def unpublishable(result: Result) -> Iterator[str]:
    """The further rules for leaderboard/results."""
    sheet = result.sheet
    if result.path.resolve().parts[-3:] != (expected := path_of(sheet, Path())).parts:
        yield f"it is not at {expected}"
    if sheet.entry.variant:
        yield "it is of a variant"
    if sheet.provenance.self_run:
        yield "it is self-run"
    if current_entry(sheet.entry) is None:
        yield f"there is no entry {sheet.entry.name} in submissions/"
    if lock.locked(sheet.dataset.name) is None:
        yield f"the dataset {sheet.dataset.name} is not locked"
    if sheet.provenance.in_process:
        yield "it was scored in a notebook"
    for name in sheet.entry.unpinned:
        yield f"the model '{name}' has no revision in the manifest"
