"""A pull request's preview: the rules, the conformance checks, then a sandboxed run."""

from pathlib import Path

from tagboard.board.layout import markdown_text
from tagboard.board.summary import preview_markdown
from tagboard.errors import TagboardError
from tagboard.results.factsheets import Result
from tagboard.runner.process.sandbox import ensure_sandbox
from tagboard.schema.entries import read_entry
from tagboard.submission.ci.backlog import Selection
from tagboard.submission.ci.checkout import PUBLISHED, results_in
from tagboard.submission.ci.downloads import is_gated
from tagboard.submission.ci.guard import guard
from tagboard.submission.ci.job import quoted, summarise
from tagboard.submission.ci.obstacles import entry_obstacle
from tagboard.submission.ci.scoring import Outcome, logging_to, score, within
from tagboard.submission.conformance import check_entry
from tagboard.submission.new import SUBMISSIONS

HEADING = (
    "## Tagboard preview\n\nThis pull request's own workflow computed these scores. "
    "After the merge, the published ones are computed on the whole board."
)


def preview(base: str, author: str, trusted: bool, out: Path, minutes: float) -> None:
    try:
        changes = guard(base, author, trusted=trusted)
    except TagboardError as error:
        summarise(f"## Tagboard preview\n\n{quoted(str(error))}")
        raise
    ensure_sandbox()
    outcome = Outcome()
    with within(minutes, outcome):
        with logging_to(out):
            passed = [name for name in changes.entries if _passes_checks(name, outcome)]
        if passed:
            score(Selection("core", passed), out, outcome, with_baselines=True)
    withdrawn = f"Merging withdraws {markdown_text(', '.join(changes.withdrawn))}." if changes.withdrawn else ""
    summarise("\n\n".join(filter(None, [HEADING, standing_of(results_in(out)), outcome.markdown(), withdrawn])))
    outcome.raise_if_failed()


def standing_of(results: list[Result]) -> str:
    """Where these results would rank among the published ones."""
    focus = sorted({result.sheet.entry.ablation_of or result.sheet.entry.name for result in results})
    others = [
        result
        for result in results_in(PUBLISHED)
        if (result.sheet.entry.ablation_of or result.sheet.entry.name) not in focus
    ]
    return preview_markdown([*others, *results], focus)


def _passes_checks(name: str, outcome: Outcome) -> bool:
    entry = read_entry(SUBMISSIONS / name)
    if not entry_obstacle(entry) and is_gated(entry):
        outcome.left_out[name] = "its model is gated, and a preview has no token. It is scored after the merge"
        return False
    failed = [each for each in check_entry(str(SUBMISSIONS / name), sandbox=True) if each.outcome == "failed"]
    if failed:
        outcome.failures[f"the checks of {name}"] = "\n\n".join(f"{each.label}: {each.detail}" for each in failed)
    return not failed
