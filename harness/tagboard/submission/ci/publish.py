"""Takes scoring jobs' artifacts into the leaderboard, and commits. It runs no entry's code."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from tagboard.board.findings_page import findings_page
from tagboard.board.leaderboard import open_leaderboard
from tagboard.data import lock
from tagboard.data.catalog import CATALOG
from tagboard.errors import TagboardError
from tagboard.files import write_atomically
from tagboard.measures.scope import Scope
from tagboard.results.factsheets import Result, find_factsheets, path_of, peek, read_result
from tagboard.results.standing import current_entry, forget_entries
from tagboard.results.validation import staleness, unpublishable
from tagboard.schema.factsheet import Factsheet
from tagboard.submission.ci.checkout import FINDINGS, PUBLISHED, RETIRED, git
from tagboard.submission.ci.github_api import BOT
from tagboard.submission.ci.job import quoted, summarise
from tagboard.submission.ci.transport import copy_result, retire

_IDENTITY = ("-c", f"user.name={BOT}", "-c", f"user.email=41898282+{BOT}@users.noreply.github.com")
_PUSH_ATTEMPTS = 5
_WORDS = ("title", "description", "authors", "license", "maintainers", "paper", "family", "pretraining_data")
"""What the site shows of a manifest, and no score depends on."""


def publish(artifacts: Path, *, push: bool) -> None:
    """No measurement is lost, and a factsheet that is refused holds back no other."""
    for attempts_left in reversed(range(_PUSH_ATTEMPTS)):
        notes, is_new = _commit(artifacts)
        if not (push and is_new) or _push(may_retry=attempts_left > 0):
            break
    summarise(f"## Published\n\n{quoted(notes or 'Nothing is new.')}")


def _commit(artifacts: Path) -> tuple[str, bool]:
    forget_entries()
    locks = list(_take_locks(artifacts))
    notes = "\n".join([*locks, *_take_results(artifacts), *_follow_entries()])
    for folder in (PUBLISHED, RETIRED):
        folder.mkdir(parents=True, exist_ok=True)
    git("add", "--all", "--", PUBLISHED, RETIRED, *([lock.LOCK_FILE] if locks else []))
    if is_new := bool(git("diff", "--cached", "--name-only")):
        notes = "\n".join([notes, *_renew_findings()])
        # A push with a deploy key would start the workflows again.
        git(*_IDENTITY, "commit", "--message", "Update the leaderboard [skip ci]", "--message", notes[:20_000])
    return notes, is_new


def _renew_findings() -> Iterator[str]:
    """A page that cannot be made holds back no result."""
    try:
        write_atomically(FINDINGS, findings_page(open_leaderboard([PUBLISHED])))
    except TagboardError as error:
        yield f"Left {FINDINGS} as it was: {error}"
    else:
        git("add", "--", FINDINGS)


def _take_locks(artifacts: Path) -> Iterator[str]:
    """Only ever adds a dataset: what is locked stays locked."""
    for path in sorted(artifacts.rglob("*.lock.json")):
        name = path.name.removesuffix(".lock.json")
        try:
            offered = lock.Locked.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise TagboardError(f"{path} is not a valid lock. Run the scoring job again.") from error
        if name not in CATALOG or lock.locked(name) not in (None, offered):
            raise TagboardError(f"{path} is of no dataset of the catalog, or disagrees with that dataset's lock.")
        if lock.locked(name) is None:
            lock.write_lock(name, offered)
            yield f"Locked {name}"


def _take_results(artifacts: Path) -> Iterator[str]:
    for path in find_factsheets([artifacts]) if artifacts.is_dir() else []:
        try:
            result = read_result(path)
            faults = [*staleness(result.sheet), *unpublishable(result)]
        except TagboardError as error:
            yield f"Refused {error}"
            continue
        if not result.sheet.provenance.sandboxed:
            faults.append("it was not scored in the sandbox")
        if faults:
            yield f"Refused {_title(result.sheet)}: {'; '.join(faults)}"
        else:
            yield from _take(result)


def _take(result: Result) -> Iterator[str]:
    path, title = path_of(result.sheet, PUBLISHED), _title(result.sheet)
    if path.exists():
        held = _current(path)
        if held and _covers(held, result.sheet) and not _covers(result.sheet, held):
            yield f"Refused {title}: the published result measured more"
            return
        if not (held and _covers(result.sheet, held)):
            yield f"Kept the earlier {title} in {retire(path)}"
    copy_result(result, PUBLISHED)
    yield f"Added {title}"


def _current(path: Path) -> Factsheet | None:
    """The factsheet, if it is sound and of the entry and data as they are now."""
    try:
        sheet = read_result(path).sheet
    except TagboardError:
        return None
    return None if any(staleness(sheet)) else sheet


def _covers(one: Factsheet, other: Factsheet) -> bool:
    pairs = zip(one.runs, other.runs, strict=False)
    return len(one.runs) >= len(other.runs) and all(
        Scope.of(run).covers(Scope.of(lesser)) and run.device == lesser.device for run, lesser in pairs
    )


def _follow_entries() -> Iterator[str]:
    """A changed entry's results stay, marked as such, until new ones come."""
    for path in find_factsheets([PUBLISHED]) if PUBLISHED.is_dir() else []:
        try:
            sheet = peek(path)
            entry = current_entry(sheet.entry)
        except TagboardError:  # a broken manifest is no withdrawal
            continue
        if entry is None:
            yield f"Moved {_title(sheet)} to {retire(path)}: it was withdrawn"
            continue
        reworded = sheet.entry.model_copy(update={key: getattr(entry.manifest, key) for key in _WORDS})
        if reworded != sheet.entry and _current(path):
            write_atomically(path, sheet.model_copy(update={"entry": reworded}).model_dump_json(indent=1) + "\n")
            yield f"Reworded {_title(sheet)}"


def _title(sheet: Factsheet) -> str:
    return f"{sheet.entry.name} on {sheet.dataset.name} ({sheet.task}, {sheet.setting})"


def _push(*, may_retry: bool) -> bool:
    """If the branch has moved on, the commit is taken back, to be made again on what is there now."""
    branch = git("symbolic-ref", "--short", "HEAD").strip()
    try:
        git("push", "origin", f"HEAD:refs/heads/{branch}")
    except TagboardError as error:
        git("fetch", "origin", branch)
        if not git("rev-list", "HEAD..FETCH_HEAD"):
            raise TagboardError(f"{error}\nA protected {branch} needs a deploy key: see docs/hosting.md.") from error
        if not may_retry or git("rev-list", "FETCH_HEAD..HEAD^"):  # a person's own commits are not ours to drop
            raise
        git("reset", "--keep", "FETCH_HEAD")
        return False
    return True
