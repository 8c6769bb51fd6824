"""Finds entries and reads their manifests, without importing their code."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from tagboard.errors import TagboardError, did_you_mean
from tagboard.files import folder_digest
from tagboard.paths import bundled
from tagboard.schema.base import explain
from tagboard.schema.factsheet import ScoredEntry
from tagboard.schema.manifest import SIDES, Manifest, OwnAblation, Params, Side
from tagboard.schema.variants import split_variant, variant_name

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
        return Entry(self.folder, manifest.half(side))

    @property
    def halves(self) -> list[Entry]:
        return [self.ablation(side) for side in SIDES if self.manifest.ablations]

    def variant(self, params: Params) -> Entry:
        """With other parameters, under a name that says which."""
        manifest, params = self.manifest, self.manifest.variant | params
        if not params:
            return self
        if manifest.ablation_of:
            raise TagboardError(f"{self.name} is a half: set the parameters of {manifest.ablation_of}.")
        name = variant_name(self.name.partition("@")[0], params)
        tables = {task: manifest.table(task).overridden(params) for task in manifest.tasks}
        return Entry(self.folder, manifest.model_copy(update=tables | {"name": name, "variant": params}))

    def baselines(self) -> list[Entry]:
        return [self.baseline(name) for side in self.manifest.baselines().values() for name in side]

    def baseline(self, name: str) -> Entry:
        """One of its halves, or a reference entry."""
        return next((half for half in self.halves if half.name == name), None) or reference_entry(name)


def reference_entry(name: str) -> Entry:
    """One that Tagboard ships, whatever ./submissions holds."""
    return read_entry(bundled("submissions") / name)


def read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TagboardError(f"{path} is not valid TOML in UTF-8: {error}") from error
    except ValidationError as error:
        raise TagboardError(f"{path} is not a valid manifest:\n{explain(error)}") from error


def entry_files(folder: Path, follow_links: bool = True) -> Iterator[Path]:
    """Without hidden folders and Python's caches. A link that leads back into what it is in is not followed."""
    for parent, children, files in folder.walk(follow_symlinks=follow_links):
        above = {each.resolve() for each in (parent, *parent.parents)}
        children[:] = sorted(
            name
            for name in children
            if not name.startswith(".") and name != "__pycache__" and (parent / name).resolve() not in above
        )
        paths = (parent / name for name in sorted(files))
        yield from (path for path in paths if path.is_file() or (not follow_links and path.is_symlink()))


def read_entry(folder: Path) -> Entry:
    folder = folder.resolve()
    path = folder / MANIFEST
    if not path.is_file():
        raise TagboardError(f"{folder} has no {MANIFEST}. `tagboard new NAME` writes an entry to start from.")
    files = [file for file in islice(entry_files(folder), 10 * MAX_ENTRY_FILES) if not file.name.startswith(".")]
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
    """An entry by its folder, its manifest or its name; also a half, `x-text-only`, or a variant, `x@hidden=64`."""
    reference, params = (reference, {}) if Path(reference).exists() else split_variant(reference)
    return _find(reference, params, beside)


def _find(reference: str, params: Params, beside: Path | None) -> Entry:
    path = Path(reference)
    if path.name == MANIFEST and path.is_file():
        return read_entry(path.parent).variant(params)
    if beside is None and (path / MANIFEST).is_file():
        return read_entry(path).variant(params)
    folders = entry_folders(beside)
    if reference in folders:
        return read_entry(folders[reference]).variant(params)
    for side in SIDES:
        whole = reference.removesuffix(f"-{side}-only")
        if whole != reference and (whole in folders or Path(whole, MANIFEST).is_file()):
            entry = _find(whole, params, beside)
            if isinstance(getattr(entry.manifest.ablations, side, None), OwnAblation):
                return entry.ablation(side)
    if path.is_dir():
        return read_entry(path).variant(params)
    raise TagboardError(
        f"No entry '{reference}'.{did_you_mean(reference, folders)} "
        f"Give a name in submissions/, or a folder that holds a {MANIFEST}."
    )
