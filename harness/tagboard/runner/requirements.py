"""Installs the wheels that a manifest requires, apart from the harness's own environment."""

import json
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from tagboard.errors import EntryError
from tagboard.files import built_once, digest_of
from tagboard.paths import cache_dir
from tagboard.progress import progress

_PIP_SECONDS = 1800


def install_requirements(requires: Sequence[str]) -> Path | None:
    """The folder to append to a worker's import path, or None if the harness has these versions already.

    Nothing of a wheel runs here: source packages are refused, and the folder's `.pth` files are never read.
    """
    if not requires:
        return None
    installed = _installed()
    if all(_normalised(pin) in installed for pin in requires):
        return None
    key = digest_of([sys.version, platform.machine(), *sorted(requires), *installed])[:32]
    packages = cache_dir("requirements") / key / "packages"
    built_once(packages.parent, lambda folder: _install(requires, installed, folder / packages.name))
    return packages


@cache
def _installed() -> list[str]:
    first_on_path = {_normalised(each.name): each.version for each in reversed([*distributions()]) if each.name}
    return sorted(f"{name}=={version}" for name, version in first_on_path.items())


def _normalised(pin: str) -> str:
    name, equals, version = pin.partition("==")
    return name.lower().replace("_", "-").replace(".", "-") + equals + version


def _install(requires: Sequence[str], installed: list[str], target: Path) -> None:
    with progress(f"Installing {', '.join(requires)}", None), tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "constraints.txt").write_text("\n".join(installed))
        # Resolving against this environment leaves out what it has, so torch is never fetched twice.
        _pip(folder, requires, "--dry-run", "--report", "plan.json", "--constraint", "constraints.txt", *requires)
        plan = json.loads((folder / "plan.json").read_bytes())["install"]
        missing = [f"{each['metadata']['name']}=={each['metadata']['version']}" for each in plan]
        target.mkdir()
        if missing:
            _pip(folder, requires, "--no-deps", "--target", str(target), *missing)
            shutil.rmtree(target / "bin", ignore_errors=True)


def _pip(folder: Path, requires: Sequence[str], *arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "install", "--only-binary", ":all:", "--disable-pip-version-check"]
    try:
        subprocess.run(
            [*command, "--no-input", *arguments],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=_PIP_SECONDS,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        said = error.output[-1500:] if isinstance(error, subprocess.CalledProcessError) else "(it timed out)"
        raise EntryError(
            f"Could not install {', '.join(requires)}. Each must have a wheel for this platform, "
            f"and agree with the versions that Tagboard runs on (`pip list`). pip said:\n{said.strip()}"
        ) from error
