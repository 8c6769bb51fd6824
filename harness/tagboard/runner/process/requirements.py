"""Installs the wheels that a manifest requires, apart from the harness's own environment."""

import json
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from tagboard.errors import EntryError
from tagboard.files import built_once, digest_of
from tagboard.paths import cache_dir
from tagboard.progress import progress

_PIP_SECONDS = 1800
_OTHER_VERSIONS_ONLY = re.compile(r"\(from versions: \d.*\nERROR: No matching distribution found for (\S+)")


def install_requirements(requires: Sequence[str]) -> Path | None:
    """The folder to append to a worker's import path, or None if the harness has these versions already.

    Nothing of a package runs here: only wheels are taken, and the folder's `.pth` files are never read.
    """
    try:
        if not (lacking := _lacking(requires)):
            return None
        key = digest_of([sys.version, platform.machine(), *sorted(requires), repr(sorted(_installed().items()))])
        packages = cache_dir("requirements") / key[:32] / "packages"

        def install(folder: Path) -> None:
            with progress(f"Installing {', '.join(requires)}", None):
                _pip("--target", str(folder / packages.name), *_with_dependencies(lacking))

        built_once(packages.parent, install)
    except (EntryError, InvalidRequirement) as error:
        raise EntryError(f"Could not install {', '.join(requires)}: {error}") from error
    return packages


@cache
def _installed() -> dict[str, str]:
    first_on_path_last = reversed([*metadata.distributions()])
    return {canonicalize_name(each.name): each.version for each in first_on_path_last if each.name}


def _lacking(requirements: Iterable[str], extras: Iterable[str] = ()) -> set[Requirement]:
    """Those that apply here and that the harness's own environment does not meet."""
    lacking = set()
    for requirement in map(Requirement, requirements):
        if requirement.marker and not any(requirement.marker.evaluate({"extra": each}) for each in ("", *extras)):
            continue
        requirement.marker = None
        version = _installed().get(canonicalize_name(requirement.name))
        if requirement.url:
            raise EntryError(f"it needs {requirement}, and only wheels from the package index are installed.")
        if version is None:
            lacking.add(requirement)
        elif not requirement.specifier.contains(version, prereleases=True):
            raise EntryError(f"it needs {requirement}, and Tagboard runs on {requirement.name} {version}.")
        elif new_extras := requirement.extras.difference(extras):
            lacking |= _lacking(metadata.requires(requirement.name) or (), {*extras, *new_extras})
    return lacking


def _with_dependencies(wanted: set[Requirement]) -> list[str]:
    """Followed a level at a time, since pip's own resolver builds a dependency that is given by its address."""
    while True:
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            _pip("--dry-run", "--report", str(report), *sorted(map(str, wanted)))
            chosen = [each["metadata"] for each in json.loads(report.read_bytes())["install"]]
        needed: set[Requirement] = set()
        for package in chosen:
            name = canonicalize_name(package["name"])
            extras = {extra for each in wanted if canonicalize_name(each.name) == name for extra in each.extras}
            needed |= _lacking(package.get("requires_dist", ()), extras)
        if needed <= wanted:
            return [f"{package['name']}=={package['version']}" for package in chosen]
        wanted = wanted | needed


def _pip(*arguments: str) -> None:
    command = [sys.executable, "-P", "-m", "pip", "install", "--only-binary", ":all:", "--no-deps", "--no-input"]
    try:
        with tempfile.TemporaryDirectory() as empty:  # where no name can be taken for a file
            subprocess.run(
                [*command, "--disable-pip-version-check", *arguments],
                cwd=empty,
                capture_output=True,
                text=True,
                timeout=_PIP_SECONDS,
                check=True,
            )
    except subprocess.TimeoutExpired as error:
        raise EntryError(f"pip took more than {_PIP_SECONDS // 60} minutes.") from error
    except subprocess.CalledProcessError as error:
        if absent := _OTHER_VERSIONS_ONLY.search(error.stderr):
            raise EntryError(
                f"the package index has no wheel of {absent[1]} for Python {platform.python_version()} here, so put "
                "that version into Tagboard's environment another way, such as from conda-forge."
            ) from error
        raise EntryError(
            "each package must have a wheel for this platform. If two versions conflict, pin the dependency "
            f"in `requires` too. pip said:\n{error.stderr[-1500:].strip()}"
        ) from error
