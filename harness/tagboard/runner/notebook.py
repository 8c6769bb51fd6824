"""`tagboard.evaluate`: what `tagboard run` does, from Python. A class is scored in the caller's own process."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from tagboard.contract import Context
from tagboard.errors import TagboardError
from tagboard.files import digest_of
from tagboard.measures.measure import Subject, Wanted
from tagboard.measures.questions import Conditions, Questions
from tagboard.measures.scope import Level, Scope
from tagboard.measures.transfer import CrossModalTransfer
from tagboard.progress import progress, say
from tagboard.results.factsheets import make_factsheet
from tagboard.results.identity import Version
from tagboard.results.ledger import Ledger
from tagboard.results.scoring_code import scoring_code
from tagboard.runner.execute import Resources, execute, say_prompt_cost
from tagboard.runner.materials import cores
from tagboard.runner.plan import baselines_of, plan, require_applicable, settings_of
from tagboard.runner.process.host import Host
from tagboard.runner.provenance import provenance
from tagboard.runner.request import Request, metric_names
from tagboard.schema.base import explain
from tagboard.schema.entries import Entry
from tagboard.schema.factsheet import Budget, Factsheet, ScoredEntry
from tagboard.schema.variants import combinations, parse_choices
from tagboard.schema.versions import RUNS, STANDARD, Task
from tagboard.settings import ALL
from tagboard.settings.benchmark import Benchmark, Source
from tagboard.settings.setting import Setting
from tagboard.tasks import TASKS
from tagboard.tasks.asker import Asker
from tagboard.tasks.features import Features, compute_features
from tagboard.tasks.services import Services
from tagboard.text.prompting.access import LOCAL_ONLY, Access, granted

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset


def evaluate(
    make_model: Callable[..., Any] | str | Path,
    dataset: str | Dataset,
    task: Task | None = None,
    *,
    setting: str | Sequence[str] = STANDARD,
    sample: int | None = None,
    params: Mapping[str, Any] | None = None,
    set: Mapping[str, Any] | Sequence[str] | str = (),
    level: Level = 3,
    runs: int = RUNS,
    transfer_to: Sequence[str | Dataset] | str | Dataset = (),
    metrics: Sequence[str] | str = (),
    device: str = "cpu",
    out: str | Path | None = None,
    force: bool = False,
    endpoint: Mapping[str, str] | Sequence[str] | str = (),
    max_tokens: int | None = None,
    **manifest: Any,
) -> Any:
    """Scores a new `make_model(**params)` in each run, or the entry of that name, and returns the factsheet.

    With several settings, `all`, or `set`, it returns a list of them. With `out` it also writes them there, beside
    those of a fusion model's halves and baselines. Further keywords are manifest keys, such as `name`, `modality`
    (by default "gnn"), `inductive`, `zero_shot`, `encoders` and `language_models`.
    """
    names = [setting] if isinstance(setting, str) else list(setting)
    if task not in (None, *TASKS):
        raise TagboardError(f"Unknown task {task!r}: give 'link' or 'node'.")
    named = [transfer_to] if isinstance(transfer_to, str) or not isinstance(transfer_to, Sequence) else transfer_to
    home = Source(dataset)
    targets = [target for target in map(Source, named) if target.digest != home.digest]
    if len({each.name for each in (home, *targets)}) <= len(targets):
        raise TagboardError("Two of the datasets in `transfer_to` have the same name. Give each its own.")
    request = Request(
        entries=[],
        datasets=[home.name],
        task=task or settings_of(names, None)[0].task.name,
        settings=names,
        sample=sample,
        choices=_choices(set),
        level=level,
        runs=runs,
        transfer_to=[target.name for target in targets],
        metrics=metric_names(metrics),
        device=device,
        force=force,
        access=granted(endpoint, max_tokens),
    )
    if isinstance(make_model, str | Path):
        if manifest:
            raise TagboardError(f"The entry {make_model} has its own manifest: leave out {', '.join(manifest)}.")
        choices = {key: [value] for key, value in (params or {}).items()} | dict(request.choices)
        sheets = _run(replace(request, entries=[str(make_model)], choices=choices), [home, *targets], out)
    elif not callable(make_model) or (hasattr(make_model, "fit") and not isinstance(make_model, type)):
        raise TagboardError("Each run needs a new model: pass the class, or `lambda: MyModel(...)`, not an instance.")
    else:
        entry = notebook_entry(make_model, request.task or "link", params or {}, manifest)
        sheets = list(_run_here(make_model, entry, request, [home, *targets], out))
    return sheets if request.choices or not isinstance(setting, str) or setting == ALL else sheets[0]


def _choices(given: Mapping[str, Any] | Sequence[str] | str) -> dict[str, list[Any]]:
    if isinstance(given, Mapping):
        return {key: list(each) if isinstance(each, list | tuple | range) else [each] for key, each in given.items()}
    return parse_choices([given] if isinstance(given, str) else given)


def _run(request: Request, sources: list[Source], out: str | Path | None) -> list[Factsheet]:
    """Without a folder to compare them in, the baselines are not scored."""
    with tempfile.TemporaryDirectory() as scratch:
        request = replace(request, out=Path(out or scratch))
        assignments = [each for each in plan(request, sources) if out or not each.is_baseline]
        if failures := execute(assignments, request, Resources()):
            raise TagboardError("\n".join(f"{what}: {why}" for what, why in failures.items()))
    return [each.result.sheet for each in assignments if each.result and not each.is_baseline]


def _run_here(
    make_model: Callable[..., Any], entry: Entry, request: Request, sources: list[Source], out: str | Path | None
) -> Iterator[Factsheet]:
    benchmarks = [Benchmark(sources[0], each, request.sample) for each in settings_of(request.settings, request.task)]
    require_applicable(entry, [benchmarks], request.settings)
    benchmarks = [each for each in benchmarks if not (each.setting.refusal(entry.manifest) or _is_skipped(each))]
    if not benchmarks:
        raise TagboardError("That leaves nothing to score.")
    request.name_unused_metrics(benchmarks)
    for benchmark in benchmarks:
        benchmark.require_runs(request.runs)
    for benchmark in benchmarks:
        others: dict[str, None] = {}
        for variant in map(entry.variant, combinations(request.choices)):
            score = partial(_score_here, make_model, benchmark, request, sources[1:], out)
            serving, left_out = baselines_of(variant, benchmark.setting)
            yield score(variant.manifest, left_out)
            for baseline in serving if out else ():
                if baseline.manifest.ablation_of == variant.name:
                    score(baseline.manifest, {})
                else:
                    others[str(baseline.folder)] = None
        if others:
            beside = replace(request, entries=list(others), settings=[benchmark.setting.name], choices={}, force=False)
            _run(beside, sources, out)


def _is_skipped(benchmark: Benchmark) -> bool:
    if benchmark.obstacle:
        say(f"Skipping {benchmark}: {benchmark.obstacle}")
    return bool(benchmark.obstacle)


def _score_here(
    make_model: Callable[..., Any],
    benchmark: Benchmark,
    request: Request,
    transfer_to: list[Source],
    out: str | Path | None,
    entry: ScoredEntry,
    baselines_left_out: dict[str, str],
) -> Factsheet:
    source, setting, device = benchmark.source, benchmark.setting, request.device
    request.access.require(entry)
    ledger = Ledger(Path(out or ""), Version(entry, None), source.name, source.digest, setting, request.sample)
    if out:
        ledger.require_writable()
    transfers = not CrossModalTransfer().obstacle(entry, setting)
    targets = [Benchmark(each, setting, request.sample) for each in transfer_to if transfers]
    scope = Scope(request.level, request.metrics_of(benchmark), frozenset(each.source.name for each in targets))
    questions = [Questions.of(Wanted(benchmark, run, scope, targets), entry) for run in range(request.runs)]
    features = compute_features(entry, (folder for each in questions for folder in each.text_sets()), device)
    build = partial(make_model, **entry.table(setting.task.name).params_for(source.name, setting.name))
    conditions = Conditions(
        scoring_code(setting, frozenset(), bool(entry.pretrained), bool(entry.language_models)), device
    )
    finished = {}
    with progress(f"Scoring {entry.name} on {benchmark}", request.runs) as advance:
        for each in questions:
            finished[each.run] = each.put_to(
                partial(asker_here, build, features, setting, each.run, device, request.access), conditions
            )
            advance(1)
    arguments = {"task": setting.task.name, "setting": setting.name, "level": request.level, "runs": request.runs}
    command = f"tagboard.evaluate(make_model, {source.name!r}, {', '.join(f'{k}={v!r}' for k, v in arguments.items())})"
    used = finished[0].run.device
    origin = provenance(command, device=used, threads=cores(), encoders=features.encoder_uses(), in_process=True)
    subject = Subject.on(benchmark, scope, entry, Budget(seconds=None, memory_bytes=None), origin)
    subject = replace(subject, baselines_left_out=baselines_left_out)
    sheet = ledger.publish(subject, finished).sheet if out else make_factsheet(subject, [*finished.values()])[0]
    say_prompt_cost(sheet)
    return sheet


@contextmanager
def asker_here(
    build: Callable[[], Any], features: Features, setting: Setting, seed: int, device: str, access: Access = LOCAL_ONLY
) -> Iterator[Asker]:
    services = Services(features.manifest, device, access=access)
    with closing(services), tempfile.TemporaryDirectory() as scratch:
        context = Context(seed, device, Path(scratch), features.model_paths, setting.name, services)
        yield Asker(setting.task, Host(build, setting.task, context), features, services)


def notebook_entry(
    make_model: Callable[..., Any], task: Task, params: Mapping[str, Any], given: dict[str, Any]
) -> Entry:
    given, name = dict(given), given.get("name", "notebook")
    table = {"entry": "__main__:make_model", "params": dict(params)}
    table |= {"zero_shot": given.pop("zero_shot")} if "zero_shot" in given else {}
    defaults = {
        "name": name,
        "title": name,
        "description": "Scored with tagboard.evaluate.",
        "authors": ["undeclared"],
        "license": "undeclared",
        "modality": "gnn",
        "digest": digest_of([repr(sorted(given.items())), getattr(make_model, "__qualname__", "")]),
    }
    try:
        return Entry(
            Path.cwd() / name, ScoredEntry.model_validate(defaults | given | {task: table | given.get(task, {})})
        )
    except ValidationError as error:
        raise TagboardError(f"`evaluate` takes further keywords as manifest keys:\n{explain(error)}") from error
