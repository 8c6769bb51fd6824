"""Takes scoring jobs' artifacts into the leaderboard, and commits. It runs no entry's code."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from tagboard.data import lock
from tagboard.data.catalog import CATALOG
from tagboard.errors import TagboardError
from tagboard.progress import say
from tagboard.results.factsheets import Result, find_factsheets, read_result
from tagboard.results.standing import current_entry
from tagboard.results.validation import staleness, unpublishable, validate
from tagboard.submission.ci.checkout import PUBLISHED, git, results_in
from tagboard.submission.ci.comment import BOT
from tagboard.submission.ci.job import quoted, summarise
from tagboard.submission.ci.transport import copy_result, remove_result

_IDENTITY = ("-c", f"user.name={BOT}", "-c", f"user.email=41898282+{BOT}@users.noreply.github.com")
_PUSH_ATTEMPTS = 3


def publish(artifacts: Path, *, push: bool) -> None:
    """A factsheet that is refused holds back no other: the next scoring run finds its place empty."""
    locks = list(_take_locks(artifacts))
    notes = "\n".join([*locks, *_take_results(artifacts), *_remove_outdated()])
    PUBLISHED.mkdir(parents=True, exist_ok=True)
    for path in find_factsheets([PUBLISHED]):
        validate(path)
    git("add", "--all", "--", PUBLISHED, *([lock.LOCK_FILE] if locks else []))
    summarise(f"## Published\n\n{quoted(notes or 'Nothing is new.')}")
    if not git("diff", "--cached", "--name-only"):
        say("The leaderboard is up to date.")
        return
    git(*_IDENTITY, "commit", "--message", "Update the leaderboard", "--message", notes[:20_000])
    if push:
        _push()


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
            yield f"Refused {_title(result)}: {'; '.join(faults)}"
        else:
            copy_result(result, PUBLISHED)
            yield f"Added {_title(result)}"


def _remove_outdated() -> Iterator[str]:
    for result in results_in(PUBLISHED):
        reason = "it was withdrawn" if current_entry(result.sheet.entry) is None else next(staleness(result.sheet), "")
        if reason:
            remove_result(result.path)
            yield f"Removed {_title(result)}: {reason}"


def _title(result: Result) -> str:
    return f"{result.sheet.entry.name} on {result.sheet.dataset.name} ({result.sheet.task})"


def _push() -> None:
    branch = git("symbolic-ref", "--short", "HEAD").strip()
    for attempts_left in reversed(range(_PUSH_ATTEMPTS)):
        try:
            git("push", "origin", f"HEAD:refs/heads/{branch}")
        except TagboardError:
            if not attempts_left:
                raise
            git(*_IDENTITY, "pull", "--rebase", "origin", branch)  # something was merged meanwhile
        else:
            return
