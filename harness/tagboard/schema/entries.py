"""Finds entries and reads their manifests, without importing their code."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from tagboard.errors import TagboardError, did_you_mean
from tagboard.files import folder_digest, visible_files
from tagboard.paths import bundled
from tagboard.schema.base import explain
from tagboard.schema.factsheet import ScoredEntry
from tagboard.schema.manifest import SIDES, Manifest, OwnAblation, Side

MANIFEST = "submission.toml"
MAX_ENTRY_BYTES = 20 * 2**20
MAX_ENTRY_FILES = 200


@dataclass(frozen=True)
class Entry:
    folder: Path
    manifest: ScoredEntry

    @property
    def name(self) -> str:
        return self.manifest.name

    def ablation(self, side: Side) -> Entry:
        """One half of a fusion entry: another entry, or this one with other parameters."""
        manifest = self.manifest
        ablation: str | OwnAblation = getattr(manifest.ablations, side)
        if isinstance(ablation, str):
            try:
                return find_entry(ablation, beside=self.folder)
            except TagboardError as error:
                raise TagboardError(f"{self.folder / MANIFEST}: ablations.{side}: {error}") from error
        changes: dict[str, object] = {
            "name": manifest.ablation_name(side),
            "title": f"{manifest.title[:180]} ({side} only)",
            "modality": ablation.modality or ("gnn" if side == "graph" else "text"),
            "ablations": None,
            "ablation_of": manifest.name,
        }
        if side == "graph":  # it may neither read the language model nor be charged for it
            changes |= {"encoders": {}, "downloads": {}}
        for task in manifest.tasks:
            table = manifest.table(task)
            overrides = {dataset: params | ablation.params for dataset, params in table.datasets.items()}
            changes[task] = table.model_copy(update={"params": table.params | ablation.params, "datasets": overrides})
        return Entry(self.folder, manifest.model_copy(update=changes))

    def baselines(self) -> list[Entry]:
        """The entries that this one's gains need."""
        own = {half.name: half for half in (self.ablation(side) for side in SIDES if self.manifest.ablations)}
        names = [name for side in self.manifest.baselines().values() for name in side]
        return [own.get(name) or read_entry(bundled("submissions") / name) for name in names]


def read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TagboardError(f"{path} is not valid TOML in UTF-8: {error}") from error
    except ValidationError as error:
        raise TagboardError(f"{path} is not a valid manifest:\n{explain(error)}") from error


def read_entry(folder: Path) -> Entry:
    folder = folder.resolve()
    path = folder / MANIFEST
    if not path.is_file():
        raise TagboardError(f"{folder} has no {MANIFEST}. `tagboard new NAME` writes an entry to start from.")
    files = visible_files(folder)
    if len(files) > MAX_ENTRY_FILES or sum(file.stat().st_size for file in files) > MAX_ENTRY_BYTES:
        raise TagboardError(
            f"{folder} is over an entry's limit of {MAX_ENTRY_FILES} files and {MAX_ENTRY_BYTES >> 20} MiB. "
            "Keep data and results elsewhere, and declare pretrained weights under [downloads]."
        )
    manifest = read_manifest(path)
    if manifest.name != folder.name:
        raise TagboardError(f"{path}: name is '{manifest.name}' but the folder is '{folder.name}'; they must match.")
    for task in manifest.tasks:
        module = manifest.table(task).entry.partition(":")[0]
        if module.endswith(".py") and not (folder / module).is_file():
            raise TagboardError(f"{path}: {task}.entry names {module}, which is not in the entry's folder.")
    return Entry(folder, ScoredEntry(**dict(manifest), digest=folder_digest(folder)))


def entry_folders(beside: Path | None = None) -> dict[str, Path]:
    """Entries by name: those beside a given entry, then in ./submissions, then those that Tagboard ships."""
    shelves = [bundled("submissions"), Path("submissions"), *([beside.parent] if beside else [])]
    return {path.parent.name: path.parent for shelf in shelves for path in sorted(shelf.glob(f"*/{MANIFEST}"))}


def find_entry(reference: str, beside: Path | None = None) -> Entry:
    """An entry by its folder, its manifest, its name, or the name of an ablation such as `x-text-only`."""
    path = Path(reference)
    if path.name == MANIFEST and path.is_file():
        return read_entry(path.parent)
    if beside is None and (path / MANIFEST).is_file():
        return read_entry(path)
    folders = entry_folders(beside)
    if reference in folders:
        return read_entry(folders[reference])
    for side in SIDES:
        whole = reference.removesuffix(f"-{side}-only")
        if whole != reference and (whole in folders or Path(whole, MANIFEST).is_file()):
            entry = find_entry(whole, beside)
            if entry.manifest.ablations and entry.manifest.ablation_name(side) == path.name:
                return entry.ablation(side)
    if path.is_dir():
        return read_entry(path)
    raise TagboardError(
        f"No entry '{reference}'.{did_you_mean(reference, folders)} "
        f"Give a name in submissions/, or a folder that holds a {MANIFEST}."
    )
