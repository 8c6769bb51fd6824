"""The rules on what a submission's pull request may change."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from tagboard.errors import TagboardError
from tagboard.results.validation import validate
from tagboard.schema.entries import MANIFEST, read_entry, read_manifest
from tagboard.submission.ci.checkout import entry_names, git
from tagboard.submission.new import ABLATION_NAME, SUBMISSIONS

MAX_ENTRIES = 10
_FILE_MODES = ("000000", "100644", "100755")  # deleted, plain, executable
_MAX_FAULTS_SHOWN = 30


@dataclass(frozen=True)
class Changes:
    entries: list[str]
    """New or changed."""
    withdrawn: list[str]


def guard(base: str, author: str, *, trusted: bool = False) -> Changes:
    """Compares HEAD with `base`. A `trusted` author can write to the repository anyway, and may change any path."""
    base = git("rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}").strip()
    fields = git("diff", "--raw", "-z", "--no-renames", "--ignore-submodules=none", f"{base}...HEAD").split("\0")
    faults: list[str] = []
    names = set()
    for record, path in zip(fields[:-1:2], map(PurePosixPath, fields[1::2]), strict=True):
        if path.parts[0] == SUBMISSIONS.name and len(path.parts) > 2:
            names.add(path.parts[1])
            faults += _file_faults(path, mode=record.split()[1])
        elif not trusted:
            faults.append(f"{path} is not inside an entry's folder. {_elsewhere(path)}")
    if len(names) > MAX_ENTRIES and not trusted:
        faults.append(f"It changes {len(names)} entries, and one pull request may change {MAX_ENTRIES}.")
    kept = sorted(name for name in names if (SUBMISSIONS / name).exists())
    if not faults:  # only now is it safe to read the folders: they hold no links
        for name in sorted(names):
            earlier = _maintainers_at(base, name)
            if earlier is not None and not trusted and not _is_among(author, earlier):
                who = ", ".join(earlier) or "the repository's maintainers"
                faults.append(f"Only {who} may change or withdraw {SUBMISSIONS / name}. Submit under a new name.")
            elif name in kept:
                faults += _entry_faults(name, None if trusted else author, is_new=earlier is None)
        faults += _broken_by(names)
    if faults:
        listed = "\n".join(f"- {fault}" for fault in faults[:_MAX_FAULTS_SHOWN])
        raise TagboardError(f"This pull request breaks the rules in CONTRIBUTING.md:\n{listed}")
    return Changes(kept, sorted(names.difference(kept)))


def _broken_by(changed: set[str]) -> Iterator[str]:
    """Entries that name a changed one as a half or a baseline, and that it no longer serves."""
    for name in entry_names():
        path = SUBMISSIONS / name / MANIFEST
        try:
            baselines = [each for side in read_manifest(path).baselines().values() for each in side]
        except TagboardError:  # not this pull request's doing, or named already
            continue
        if needed := sorted(changed & {re.sub(r"-(graph|text)-only$", "", each) for each in baselines} - {name}):
            try:
                validate(path)
            except TagboardError as error:
                yield (
                    f"{SUBMISSIONS / name} is compared with {', '.join(needed)}, and this breaks it: {error} "
                    "Its maintainers, or the repository's, must first give it another half or withdraw it."
                )


def _elsewhere(path: PurePosixPath) -> str:
    if path.parts[0] == "leaderboard":
        return "Results never come from a contributor: they are computed after the merge."
    return "Send other changes in a pull request of their own."


def _file_faults(path: PurePosixPath, mode: str) -> Iterator[str]:
    if mode not in _FILE_MODES:
        yield f"{path} is a symbolic link or a submodule. Commit the files themselves."
    elif mode != "000000" and any(part.startswith(".") or part == "__pycache__" for part in path.parts):
        yield f"{path} is hidden or compiled, so the entry's digest would not cover it. Remove it."


def _maintainers_at(base: str, name: str) -> list[str] | None:
    """As the base branch has them: a pull request cannot make its own author one. None for a new entry."""
    if not git("ls-tree", base, "--", SUBMISSIONS / name):
        return None
    return tomllib.loads(git("show", f"{base}:{SUBMISSIONS / name / MANIFEST}").lstrip("\ufeff")).get("maintainers", [])


def _entry_faults(name: str, author: str | None, is_new: bool) -> Iterator[str]:
    path = SUBMISSIONS / name / MANIFEST
    try:
        manifest = read_entry(path.parent).manifest
    except TagboardError as error:
        yield str(error)
        return
    if ABLATION_NAME.fullmatch(name):
        yield f"{path}: names that end in -graph-only or -text-only are kept for ablations."
    if author and not (_is_among(author, manifest.maintainers) if is_new else manifest.maintainers):
        yield f'{path} needs `maintainers = ["{author}"]`.'
    for key, model in manifest.unpinned.items() if author else ():
        yield f"{path}: give '{key}' a `revision`, the 40-digit commit of {model.model}."


def _is_among(login: str, logins: list[str]) -> bool:
    return login.lower() in map(str.lower, logins)
