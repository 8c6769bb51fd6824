"""From what a user asked for to the factsheets that it takes. Every fault in the request shows here."""

from collections.abc import Iterator, Sequence
from functools import cache

from tagboard.data.catalog import SUITES
from tagboard.errors import TagboardError, did_you_mean
from tagboard.measures.scope import Scope
from tagboard.measures.transfer import CrossModalTransfer
from tagboard.progress import say
from tagboard.runner.assignment import Assignment
from tagboard.runner.panel import PANEL
from tagboard.runner.pinned import Pins
from tagboard.runner.request import Request
from tagboard.schema.entries import Entry, find_entry, reference_entry
from tagboard.schema.variants import combinations
from tagboard.schema.versions import STANDARD, Task
from tagboard.settings import ALL, chosen_settings, settings_named
from tagboard.settings.benchmark import Benchmark, Source
from tagboard.settings.setting import Setting

TRANSFER_SOURCE = "cora"


def plan(request: Request, sources: Sequence[Source] = ()) -> list[Assignment]:
    """`sources` are datasets that the request names, and that need not be in the store."""
    if request.out.exists() and not request.out.is_dir():
        raise TagboardError(f"{request.out} is a file. Give --out a folder.")
    settings = settings_of(request.settings, request.task)
    named = [find_entry(each).variant(params) for each in request.entries for params in combinations(request.choices)]
    source = cache(lambda name: next((each for each in sources if each.name == name), None) or Source(name))
    datasets = [source(name) for name in dict.fromkeys(_dataset_names(request))]
    benchmark = cache(lambda name, setting: Benchmark(source(name), setting, request.sample))
    for name in request.transfer_to:
        source(name)
    for entry in named:
        require_applicable(entry, [[benchmark(d.name, s) for s in settings] for d in datasets], request.settings)

    pin, assignments = Pins(request.sandbox), []
    skipped: list[str] = []
    for entry, setting, is_baseline in _entries_and_settings(request, named, settings, skipped):
        for own in (benchmark(each.name, setting) for each in datasets):
            if own.obstacle:
                where = "" if setting.name == STANDARD else f" in {setting.name}"
                skipped.append(f"Skipping the {setting.task.name} task on {own.source.name}{where}: {own.obstacle}")
                continue
            own.require_runs(request.runs)
            names = {*request.transfer_to, *(each.name for each in datasets if own.source.name == TRANSFER_SOURCE)}
            transfers = not CrossModalTransfer().obstacle(entry.manifest, setting)
            targets = [
                name for name in names - {own.source.name} if transfers and not benchmark(name, setting).obstacle
            ]
            scope = Scope(request.level, request.metrics_of(own), frozenset(targets))
            assignments.append(
                Assignment(
                    entry=pin(entry),
                    benchmark=own,
                    request=request,
                    scope=scope,
                    is_baseline=is_baseline,
                    is_forced=request.force and not is_baseline,
                    baselines_left_out=baselines_of(entry, setting)[1],
                    find_benchmark=benchmark,
                )
            )
    if not assignments:
        raise TagboardError("\n".join([*dict.fromkeys(skipped), "That leaves nothing to score."]))
    request.name_unused_metrics([assignment.benchmark for assignment in assignments])
    for message in dict.fromkeys(skipped):
        say(message)
    for assignment in assignments:
        request.access.require(assignment.entry.manifest)
        assignment.find_work()
    return assignments


def settings_of(names: Sequence[str], task: Task | None) -> list[Setting]:
    for name in names:
        if all(task not in (None, each.task.name) for each in settings_named(name)):
            raise TagboardError(f"The {task} task has no setting '{name}'. Leave out --task, or name another setting.")
    return [each for each in chosen_settings(names or [STANDARD]) if task in (None, each.task.name)]


def require_applicable(entry: Entry, by_dataset: Sequence[Sequence[Benchmark]], names: Sequence[str]) -> None:
    """A setting that was asked for by name must apply, for some task, to the entry on each dataset."""
    for name in (name for name in names if name.lower() != ALL):
        for benchmarks in by_dataset:
            own = [each for each in benchmarks if each.setting in settings_named(name)]
            served = [each for each in own if not each.setting.refusal(entry.manifest)]
            if not served:
                has_table = [each for each in own if each.setting.task.name in entry.manifest.tasks] or own
                raise TagboardError(
                    f"{entry.name} cannot serve {name}: {has_table[0].setting.refusal(entry.manifest)}. "
                    f"`--setting {ALL}` skips what does not apply."
                )
            if all(each.obstacle for each in served):
                raise TagboardError(f"{name} does not apply to {served[0].source.name}: {served[0].obstacle}")


def baselines_of(entry: Entry, setting: Setting) -> tuple[list[Entry], dict[str, str]]:
    """Those that can serve the setting, and why each of the others cannot."""
    names = dict.fromkeys(name for side in setting.baselines(entry.manifest).values() for name in side)
    serving, left_out = [], {}
    for baseline in map(entry.baseline, names):
        if (task := setting.task.name) not in baseline.manifest.tasks:
            raise TagboardError(f"{entry.name} names {baseline.name} as an ablation, which has no [{task}] table.")
        if refusal := setting.refusal(baseline.manifest):
            left_out[baseline.name] = refusal
        else:
            serving.append(baseline)
    return serving, left_out


def _dataset_names(request: Request) -> list[str]:
    suite = request.suite or (None if request.datasets else "core")
    if suite is not None and suite not in SUITES:
        raise TagboardError(f"Unknown suite '{suite}'.{did_you_mean(suite, SUITES)} Choose from {', '.join(SUITES)}.")
    return [*(SUITES[suite] if suite else ()), *request.datasets]


def _entries_and_settings(
    request: Request, named: list[Entry], settings: list[Setting], skipped: list[str]
) -> Iterator[tuple[Entry, Setting, bool]]:
    """The named entries, the panel, then the baselines that they need; each with whether it is only a baseline."""
    wanted: list[tuple[Entry, Setting, bool]] = []
    for entry in named:
        own = [setting for setting in settings if setting.task.name in entry.manifest.tasks]
        if not own:
            skipped.append(f"Skipping {entry.name}: no [{settings[0].task.name}] table in the manifest.")
        for setting in own:
            if refusal := setting.refusal(entry.manifest):
                skipped.append(f"Skipping {entry.name} in {setting.name}: {refusal}.")
            else:
                wanted.append((entry, setting, False))
    for setting in settings if request.panel else ():
        members = map(reference_entry, PANEL[setting.task.name])
        wanted += [(entry, setting, False) for entry in members if not setting.refusal(entry.manifest)]
    for entry, setting, *_ in list(wanted):
        wanted += [(baseline, setting, True) for baseline in baselines_of(entry, setting)[0]]

    first_of_name: dict[str, Entry] = {}
    for entry, *_ in wanted:
        if first_of_name.setdefault(entry.name, entry).manifest.digest != entry.manifest.digest:
            folder = first_of_name[entry.name].folder
            raise TagboardError(f"Two different entries are named '{entry.name}', one in {folder}. Rename yours.")
    distinct: dict[tuple[str, Setting], tuple[Entry, Setting, bool]] = {}
    for entry, setting, is_baseline in wanted:
        distinct.setdefault((entry.name, setting), (first_of_name[entry.name], setting, is_baseline))
    # An entry's work stays together, so that its encoder loads once.
    order = list(first_of_name)
    yield from sorted(distinct.values(), key=lambda each: order.index(each[0].name))
