"""Puts a site in a folder, and keeps a list of its files so that it never harms any other."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tagboard.errors import TagboardError
from tagboard.files import file_digest, write_atomically

LEDGER = ".tagboard-site.json"
_LEDGER_FORM = TypeAdapter(dict[str, str])


def write_site(files: Mapping[str, bytes], out: Path) -> None:
    """`files` are by relative path. Nothing is touched unless all of them can be written."""
    earlier = _read_ledger(out)
    digests = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    changed = [name for name in digests if not _holds(out / name, digests[name])]
    for name in changed:
        if obstacle := _obstacle(out, name, is_ours=name in earlier):
            raise TagboardError(
                f"{obstacle} is in the site's way, and `tagboard site` did not write it. "
                "Move it, or give another folder to --out."
            )
    ours = {name: digests[name] for name in sorted({*changed, *(earlier.keys() & digests.keys())})}
    # Listed before they are written, so that a build that is cut short leaves no file that the next one disowns.
    write_atomically(out / LEDGER, _LEDGER_FORM.dump_json(earlier | ours, indent=1))
    for name in changed:
        _write(out / name, files[name])
    for name in earlier.keys() - digests.keys():
        _remove(out, name, earlier[name])
    write_atomically(out / LEDGER, _LEDGER_FORM.dump_json(ours, indent=1))


def _write(path: Path, content: bytes) -> None:
    """Not synced to the disk, which would double a large build's time. The next build mends a file that was cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # it may have become a link to somebody else's file
    path.write_bytes(content)


def _read_ledger(out: Path) -> dict[str, str]:
    path = out / LEDGER
    try:
        return _LEDGER_FORM.validate_json(path.read_bytes()) if path.is_file() else {}
    except ValidationError as error:
        raise TagboardError(f"{path}, the list of the site's files, is damaged. Build into an empty folder.") from error


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and file_digest(path) == digest


def _obstacle(out: Path, name: str, is_ours: bool) -> Path | None:
    path = out / name
    if path.is_dir() or ((path.exists() or path.is_symlink()) and not is_ours):
        return path
    return next((folder for folder in path.parents if folder.is_file()), None)


def _remove(out: Path, name: str, digest: str) -> None:
    """A file that has been edited since is no longer only ours, and stays."""
    path, top = (out / name).resolve(), out.resolve()
    if path.is_relative_to(top) and _holds(path, digest):
        path.unlink()
        with suppress(OSError):  # the first folder that is not empty ends this
            for folder in path.relative_to(top).parents[:-1]:
                (top / folder).rmdir()
