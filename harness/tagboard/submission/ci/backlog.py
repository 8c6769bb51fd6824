"""Which results some entries lack, and how a job matrix shares them out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched, product
from math import ceil

from tagboard.data.catalog import CATALOG, SUITES
from tagboard.errors import TagboardError, did_you_mean
from tagboard.measures.scope import Level
from tagboard.measures.transfer import CrossModalTransfer
from tagboard.results.factsheets import factsheet_path, read_result
from tagboard.results.validation import staleness
from tagboard.runner.plan import TRANSFER_SOURCE, baselines_of
from tagboard.schema.entries import Entry, read_entry
from tagboard.schema.versions import RUNS, STANDARD, Task
from tagboard.settings import PUBLISHED as PUBLISHED_SETTINGS
from tagboard.settings.setting import Setting
from tagboard.submission.ci.checkout import PUBLISHED, entry_names
from tagboard.submission.ci.obstacles import dataset_obstacle, entry_obstacle
from tagboard.submission.new import SUBMISSIONS

EVERY_ENTRY = "*"
MAX_MATRIX_JOBS = 256
MAX_TARGET_NODES = 200_000
FULLY_MEASURED = ("node", STANDARD)


def level_of(setting: Setting) -> Level:
    """Of a complete result."""
    return 3 if (setting.task.name, setting.name) == FULLY_MEASURED else 1


@dataclass(frozen=True)
class Selection:
    """A part of the leaderboard."""

    suite: str = "board"
    entries: Sequence[str] = (EVERY_ENTRY,)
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

    @cached_property
    def out_of_reach(self) -> dict[str, str]:
        """The suite's datasets that cannot be had here, and why."""
        return {name: why for name in SUITES[self.suite] if (why := dataset_obstacle(name))}

    @property
    def too_large(self) -> list[str]:
        """To be transferred to. The source's job must load and encode all its targets, or its own result is lost."""
        return [name for name in SUITES[self.suite] if (CATALOG[name].nodes or 0) > MAX_TARGET_NODES]

    def names(self) -> list[str]:
        known = entry_names()
        for name in self.entries:
            if name not in (*known, EVERY_ENTRY):
                raise TagboardError(f"There is no {SUBMISSIONS / name}.{did_you_mean(name, known)}")
        return known if EVERY_ENTRY in self.entries else list(dict.fromkeys(self.entries))

    def settings(self, entry: Entry) -> list[Setting]:
        chosen = (each for each in PUBLISHED_SETTINGS if self.task in (None, each.task.name))
        return [each for each in chosen if not each.refusal(entry.manifest)]

    def targets(self, entry: Entry, dataset: str, setting: Setting) -> list[str]:
        """The datasets that its result is transferred to."""
        if dataset != TRANSFER_SOURCE or CrossModalTransfer().obstacle(entry.manifest, setting):
            return []
        others = (name for name in SUITES[self.suite] if name not in (dataset, *self.out_of_reach, *self.too_large))
        return [name for name in others if setting.task.name in CATALOG[name].tasks]

    def is_complete(self, entry: Entry, dataset: str, setting: Setting) -> bool:
        """Results by older code of Tagboard's are."""
        try:
            sheet = read_result(factsheet_path(PUBLISHED, entry.name, dataset, setting.task.name, setting.name)).sheet
        except FileNotFoundError, TagboardError:
            return False
        # The papers' suites are asked for so as to transfer to their graphs.
        new_targets = set(self.targets(entry, dataset, setting)) - {*SUITES["board"], *(sheet.transfer or ())}
        return (
            sum(run.level >= level_of(setting) for run in sheet.runs) >= RUNS
            and sheet.entry.baselines() == entry.manifest.baselines()
            and not (new_targets or any(staleness(sheet)))
        )


@dataclass(frozen=True)
class Due:
    """The results of an entry, and of the halves that its parameters make, on one dataset in one setting."""

    entry: Entry
    dataset: str
    setting: Setting
    lacking: frozenset[str]
    """Which of them are not complete."""

    def __str__(self) -> str:
        return f"{self.entry.name} on {self.dataset} ({self.setting})"


@dataclass
class Backlog:
    due: list[Due] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The entries and datasets that cannot be scored here, and why."""
    faults: dict[str, str] = field(default_factory=dict)
    """Entries that are broken, as by the withdrawal of a half. They hold back no other."""


def backlog(selection: Selection, *, with_baselines: bool = False) -> Backlog:
    """`with_baselines` adds what other entries lack for the verdicts of these."""
    found = Backlog(left_out={name: why for name, why in selection.out_of_reach.items() if name in selection.datasets})
    datasets = [name for name in selection.datasets if name not in found.left_out]
    for name in selection.too_large if TRANSFER_SOURCE in datasets else ():
        found.left_out[f"the transfer to {name}"] = f"it has over {MAX_TARGET_NODES:,} nodes; use `run --transfer-to`"
    wanted: dict[tuple[str, Setting], Entry] = {}
    for name in selection.names():
        with _noting_fault(name, found):
            entry = read_entry(SUBMISSIONS / name)
            for setting in selection.settings(entry):
                wanted[name, setting] = entry
                if with_baselines and not entry_obstacle(entry):
                    folders = {each.folder.name for each in baselines_of(entry, setting)[0]} & {*entry_names()}
                    wanted |= {(other, setting): read_entry(SUBMISSIONS / other) for other in sorted(folders)}
    for ((name, setting), entry), dataset in product(wanted.items(), datasets):
        with _noting_fault(name, found):
            serves = setting.task.name in CATALOG[dataset].tasks
            if serves and (lacking := _lacking(selection, entry, dataset, setting)):
                if why := entry_obstacle(entry):
                    found.left_out[name] = why
                else:
                    found.due.append(Due(entry, dataset, setting, lacking))
    return found


def _lacking(selection: Selection, entry: Entry, dataset: str, setting: Setting) -> frozenset[str]:
    halves = (each for each in baselines_of(entry, setting)[0] if each.manifest.ablation_of == entry.name)
    return frozenset(each.name for each in (entry, *halves) if not selection.is_complete(each, dataset, setting))


@contextmanager
def _noting_fault(name: str, found: Backlog) -> Iterator[None]:
    try:
        yield
    except TagboardError as error:
        found.faults[name] = str(error)


def matrix(due: Sequence[Due]) -> list[dict[str, str]]:
    """A job per dataset, task and entry; several entries share a job where GitHub allows no more jobs."""
    cells: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for each in due:
        cells[each.dataset, each.setting.task.name][each.entry.name] = None
    return [
        {"dataset": dataset, "task": task, "entries": " ".join(share)}
        for (dataset, task), names in cells.items()
        for share in batched(names, ceil(len(names) / (MAX_MATRIX_JOBS // len(cells))), strict=False)
    ]
