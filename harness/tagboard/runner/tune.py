"""Grid search on the validation data of split 0. No test query is ever sent."""

import math
from dataclasses import dataclass, replace
from itertools import product

import tomlkit

from tagboard.errors import EntryError, TagboardError
from tagboard.files import write_atomically
from tagboard.progress import progress
from tagboard.protocol.interview import Interview
from tagboard.protocol.preparation import Preparation
from tagboard.protocol.scope import Scope
from tagboard.runner.execute import default_jobs, run_pool
from tagboard.runner.materials import Materials, bare_spec, default_threads
from tagboard.runner.process.worker import WorkerOptions, start_worker, warm_up
from tagboard.schema.entries import MANIFEST, Entry
from tagboard.schema.manifest import Params
from tagboard.schema.versions import Task

MAX_GRID_POINTS = 1000


@dataclass(frozen=True)
class Trial:
    params: Params
    score: float | None = None
    fit_seconds: float = 0
    failure: str = ""


def tune(entry: Entry, dataset: str, task: Task, *, device: str, jobs: int | None, sandbox: bool) -> list[Trial]:
    """Every point of the grid, the best first."""
    grid = entry.manifest.table(task).grid
    if (size := math.prod(map(len, grid.values()))) > MAX_GRID_POINTS:
        raise TagboardError(f"The grid of {entry.name} has {size:,} points, and the limit is {MAX_GRID_POINTS:,}.")
    if entry.manifest.trains_on_validation:
        raise TagboardError(
            f"{entry.name} trains on the validation data, so its score there cannot choose settings. "
            "Tune it with that turned off, and `trains_on_validation = false`."
        )
    preparation = Preparation(dataset, task)
    options = WorkerOptions(threads=default_threads(preparation.facts.nodes), sandbox=sandbox)
    warm_up(bare_spec(entry, task), options)
    questions = preparation.quick_questions(0, Scope(1, frozenset()))
    materials = Materials.gather(entry, [questions], device, sandbox)
    spec = materials.spec(questions)

    def attempt(params: Params) -> Trial:
        try:
            with start_worker(replace(spec, params=spec.params | params), options) as worker:
                interview = Interview(worker, materials.features, questions)
                seconds = interview.fit().seconds
                return Trial(params, interview.validation_score(), seconds)
        except EntryError as error:
            return Trial(params, failure=str(error))
        finally:
            advance(1)

    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    with (
        progress(f"Tuning {entry.name} on {dataset} ({task}): {size} settings", size) as advance,
        run_pool(jobs or default_jobs(options.threads, device)) as pool,
    ):
        return sorted(
            pool.map(attempt, points), key=lambda trial: -1 if trial.score is None else trial.score, reverse=True
        )


def write_params(entry: Entry, dataset: str, task: Task, params: Params) -> None:
    """Into `params`, or into the dataset's own table where that sets the key. Comments and layout stay."""
    path = entry.folder / MANIFEST
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    table = document.setdefault(task, {})
    overridden = entry.manifest.table(task).datasets.get(dataset, {})
    for key, value in params.items():
        target = table["datasets"][dataset] if key in overridden else table.setdefault("params", tomlkit.inline_table())
        target[key] = value
    write_atomically(path, tomlkit.dumps(document))
