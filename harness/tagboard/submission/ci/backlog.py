"""Which results the leaderboard lacks, and how a job matrix shares them out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

from tagboard.data.catalog import SUITES
from tagboard.errors import TagboardError, did_you_mean
from tagboard.results.factsheets import factsheet_path, read_result
from tagboard.results.validation import staleness
from tagboard.runner.plan import TRANSFER_SOURCE
from tagboard.schema.entries import Entry, read_entry
from tagboard.schema.versions import RUNS, Task
from tagboard.submission.ci.checkout import PUBLISHED, entry_names
from tagboard.submission.new import SUBMISSIONS

MAX_MATRIX_JOBS = 256


@dataclass(frozen=True)
class Selection:
    """A part of the leaderboard."""

    suite: str = "core"
    entries: Sequence[str] = ()
    """All of them if empty."""
    dataset: str | None = None
    task: Task | None = None

    def __post_init__(self) -> None:
        if self.suite not in SUITES:
            raise TagboardError(f"Unknown suite '{self.suite}'. Choose from {', '.join(SUITES)}.")
        if self.dataset not in (None, *SUITES[self.suite]):
            raise TagboardError(f"The suite {self.suite} holds {', '.join(SUITES[self.suite])}, not {self.dataset}.")

    @property
    def datasets(self) -> Sequence[str]:
        return [self.dataset] if self.dataset else SUITES[self.suite]

    def names(self) -> list[str]:
        known = entry_names()
        for name in self.entries:
            if name not in known:
                raise TagboardError(f"There is no {SUBMISSIONS / name}.{did_you_mean(name, known)}")
        return [name for name in known if name in self.entries or not self.entries]

    def tasks(self, entry: Entry) -> list[Task]:
        return [task for task in entry.manifest.tasks if self.task in (None, task)]

    def targets(self, dataset: str) -> list[str]:
        return [each for each in SUITES[self.suite] if dataset == TRANSFER_SOURCE != each]


def is_due(entry: Entry, dataset: str, task: Task, targets: Collection[str]) -> bool:
    """Whether its published result, or that of one of its own halves, is missing, stale or incomplete."""
    for each in (entry, *(half for half in entry.baselines() if half.manifest.ablation_of == entry.name)):
        try:
            sheet = read_result(factsheet_path(PUBLISHED, each.name, dataset, task)).sheet
        except FileNotFoundError, TagboardError:
            return True
        if any(staleness(sheet)) or len(sheet.runs) < RUNS or any(run.level < 3 for run in sheet.runs):
            return True
        if each.manifest.inductive and each.manifest.transfers and set(targets) - set(sheet.transfer or ()):
            return True
    return False


def obstacle(entry: Entry) -> str | None:
    """Why only a maintainer can get this entry onto the leaderboard."""
    manifest = entry.manifest
    if manifest.needs_gpu:
        return "it needs a GPU"
    unpinned = [each.model for each in (manifest.encoders | manifest.downloads).values() if each.revision is None]
    return f"its manifest gives {unpinned[0]} no revision" if unpinned else None


def matrix(selection: Selection) -> list[dict[str, str]]:
    """A job per dataset and entry that is due; several entries share a job where GitHub allows no more jobs."""
    entries = [read_entry(SUBMISSIONS / name) for name in selection.names()]
    jobs = []
    for dataset in selection.datasets:
        due = [
            entry.name
            for entry in entries
            if not obstacle(entry)
            and any(is_due(entry, dataset, task, selection.targets(dataset)) for task in selection.tasks(entry))
        ]
        share = ceil(len(due) / (MAX_MATRIX_JOBS // len(selection.datasets))) or 1
        jobs += [{"dataset": dataset, "entries": " ".join(due[at : at + share])} for at in range(0, len(due), share)]
    return jobs
