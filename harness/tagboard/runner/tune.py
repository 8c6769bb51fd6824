"""Grid search on the validation data of run 0. No test query is ever sent."""

from dataclasses import dataclass, replace

import tomlkit

from tagboard.errors import EntryError, TagboardError
from tagboard.files import write_atomically
from tagboard.measures.metrics import find_metric
from tagboard.progress import progress
from tagboard.runner.execute import default_jobs, run_pool
from tagboard.runner.materials import Materials, bare_spec, default_threads
from tagboard.runner.pinned import Pinned
from tagboard.runner.process.worker import WorkerOptions, warm_up
from tagboard.schema.entries import MANIFEST, Entry
from tagboard.schema.manifest import Params
from tagboard.schema.variants import combinations
from tagboard.schema.versions import STANDARD
from tagboard.settings.benchmark import Benchmark
from tagboard.text.prompting.access import LOCAL_ONLY, Access


@dataclass(frozen=True)
class Trial:
    params: Params
    score: float | None = None
    fit_seconds: float = 0
    failure: str = ""


def tune(
    entry: Pinned, benchmark: Benchmark, *, device: str, jobs: int | None, sandbox: bool, access: Access = LOCAL_ONLY
) -> list[Trial]:
    """Every point of the grid, the best first."""
    setting, task = benchmark.setting, benchmark.setting.task.name
    points = combinations(entry.manifest.table(task).grid)
    if entry.manifest.trains_on_validation:
        raise TagboardError(
            f"{entry.name} trains on the validation data, so its score there cannot choose parameters. "
            "Tune it with that turned off, and `trains_on_validation = false`."
        )
    options = WorkerOptions(threads=default_threads(benchmark.source.num_nodes), sandbox=sandbox)
    warm_up(bare_spec(entry, task), options)
    problem = benchmark.problem(0).load()
    if (validation := problem.validation) is None:
        raise TagboardError(f"{benchmark} has no validation data to tune on.")
    materials = Materials.gather(entry, problem.graph.texts.folders, device, sandbox, access)
    launch = materials.launch(benchmark.source.name, setting, 0, options)

    def attempt(params: Params) -> Trial:
        try:
            with replace(launch, spec=replace(launch.spec, params=launch.spec.params | params)).asker() as asker:
                seconds = asker.fit(problem.graph, problem.supervision).seconds
                answers = asker.ask(validation.batch)
                return Trial(params, find_metric(setting.validation_metric).score(validation.truth, answers), seconds)
        except EntryError as error:
            return Trial(params, failure=str(error))
        finally:
            advance(1)

    with (
        progress(f"Tuning {entry.name} on {benchmark}: {len(points)} combinations", len(points)) as advance,
        run_pool(jobs or default_jobs(options.threads, device)) as pool,
    ):
        return sorted(
            pool.map(attempt, points), key=lambda trial: -1 if trial.score is None else trial.score, reverse=True
        )


def write_params(entry: Entry, benchmark: Benchmark, params: Params) -> None:
    """Into the setting's own table; for the standard one, wherever the key is set. Comments and layout stay."""
    path, setting, dataset = entry.folder / MANIFEST, benchmark.setting.name, benchmark.source.name
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    table, own = document[benchmark.setting.task.name], entry.manifest.table(benchmark.setting.task.name)
    for key, value in params.items():
        if setting == STANDARD and key in own.datasets.get(dataset, {}):
            table["datasets"][dataset][key] = value
        elif setting != STANDARD or key in own.settings.get(STANDARD, {}):
            table.setdefault("settings", {}).setdefault(setting, {})[key] = value
        else:
            table.setdefault("params", tomlkit.inline_table())[key] = value
    write_atomically(path, tomlkit.dumps(document))
