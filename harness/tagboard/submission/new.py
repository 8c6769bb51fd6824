"""Writes a short, working entry."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Template
from pydantic import ValidationError

from tagboard.errors import TagboardError
from tagboard.files import write_atomically
from tagboard.paths import bundled
from tagboard.schema.entries import MANIFEST
from tagboard.schema.manifest import Manifest

SUBMISSIONS = Path("submissions")
ABLATION_NAME = re.compile(r".*-(graph|text)-only")
_SKELETON = Path(__file__).with_name("skeleton")


def write_entry(name: str, modality: str, maintainers: Sequence[str]) -> Path:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,68}", name):  # its ablations' names are 11 characters longer
        raise TagboardError(f"{name!r} will not do as a name: use up to 69 lower-case letters, digits and hyphens.")
    if ABLATION_NAME.fullmatch(name):
        raise TagboardError("Names that end in -graph-only or -text-only are kept for ablations. Choose another.")
    folder = SUBMISSIONS / name
    if folder.exists():
        raise TagboardError(f"{folder} exists already, and was left as it is. Choose another name.")
    if (bundled("submissions") / name).exists():
        raise TagboardError(f"The leaderboard has an entry named '{name}'. Choose another name.")
    template = Template((_SKELETON / f"{MANIFEST}.txt").read_text(), trim_blocks=True)
    manifest = template.render(name=name, modality=modality, maintainers=[each.lstrip("@") for each in maintainers])
    try:
        Manifest.model_validate(tomllib.loads(manifest))
    except (ValidationError, tomllib.TOMLDecodeError) as error:
        raise TagboardError("--maintainer takes a GitHub login: letters, digits and hyphens.") from error
    write_atomically(folder / "model.py", (_SKELETON / "model.py.txt").read_bytes())
    write_atomically(folder / MANIFEST, manifest)
    return folder
