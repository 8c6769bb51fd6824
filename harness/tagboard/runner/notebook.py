"""`tagboard.evaluate`: the command's protocol, in the caller's process."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tagboard.contract import Context
from tagboard.data.dataset import Dataset
from tagboard.errors import TagboardError
from tagboard.files import digest_of
from tagboard.progress import progress
from tagboard.protocol.examination import Conditions, examine
from tagboard.protocol.features import compute_features
from tagboard.protocol.preparation import Preparation
from tagboard.protocol.scope import Level, Scope
from tagboard.results.assembly import Subject
from tagboard.results.factsheets import make_factsheet, write_result
from tagboard.results.outcomes import FinishedRun
from tagboard.runner.materials import cores
from tagboard.runner.plan import can_transfer, check_settings, chosen_metrics
from tagboard.runner.process.host import Host
from tagboard.runner.provenance import code_digest, provenance
from tagboard.schema.base import explain
from tagboard.schema.factsheet import Budget, Factsheet, ScoredEntry
from tagboard.schema.versions import RUNS, TASKS, Task


def evaluate(
    make_model: Callable[[], Any],
    dataset: str | Dataset,
    task: Task = "link",
    *,
    level: Level = 3,
    runs: int = RUNS,
    transfer_to: Sequence[str | Dataset] | str | Dataset = (),
    metrics: Sequence[str] | str = (),
    device: str = "cpu",
    out: str | Path | None = None,
    **manifest: Any,
) -> Factsheet:
    """Scores a new `make_model()` in each run, and returns the factsheet; with `out`, also writes it there.

    Further keywords are manifest keys, such as `name`, `modality` (by default "gnn"), `inductive` and `encoders`.
    """
    if task not in TASKS:
        raise TagboardError(f"Unknown task {task!r}: give 'link' or 'node'.")
    if not callable(make_model) or (hasattr(make_model, "fit") and not isinstance(make_model, type)):
        raise TagboardError("Each run needs a new model: pass the class, or `lambda: MyModel(...)`, not an instance.")
    check_settings(level, runs, device)
    entry = _entry(task, manifest)
    home = Preparation(dataset, task)
    named = [transfer_to] if isinstance(transfer_to, str | Dataset) else transfer_to
    targets = [Preparation(target, task) for target in named if can_transfer(entry)]
    targets = [target for target in targets if target.digest != home.digest]
    asked = chosen_metrics([metrics] if isinstance(metrics, str) else metrics, task)
    scope = Scope(level, asked, frozenset(target.info.name for target in targets))
    if len(scope.targets) < len(targets):
        raise TagboardError("Two of the datasets in `transfer_to` have the same name. Give each its own.")
    questions = [home.questions(run, scope, inductive=entry.inductive, targets=targets) for run in range(runs)]
    features = compute_features(entry, (text_set for each in questions for text_set in each.text_sets()), device)
    finished = []
    with progress(f"Scoring {entry.name} on {home.info.name} ({task})", runs) as advance:
        for each in questions:
            with tempfile.TemporaryDirectory() as scratch:
                host = Host(make_model, Context(each.run, device, Path(scratch), features.model_paths))
                done = examine(host, each, features, Conditions(code_digest(), False, device))
            # The process's peak would be the notebook's, not the model's.
            finished.append(FinishedRun(done.run.model_copy(update={"peak_memory_bytes": None}), done.outcomes))
            advance(1)
    command = f"tagboard.evaluate(make_model, {home.info.name!r}, task={task!r}, level={level}, runs={runs})"
    origin = provenance(command, device=device, threads=cores(), encoders=features.encoder_uses(), in_process=True)
    subject = Subject(entry, home.facts, task, questions[0].split, Budget(seconds=None, memory_bytes=None), origin)
    return make_factsheet(subject, finished)[0] if out is None else write_result(Path(out), subject, finished).sheet


def _entry(task: Task, given: dict[str, Any]) -> ScoredEntry:
    name = given.get("name", "notebook")
    defaults = {
        "name": name,
        "title": name,
        "description": "Scored with tagboard.evaluate.",
        "authors": ["undeclared"],
        "license": "undeclared",
        "modality": "gnn",
        "digest": digest_of([repr(sorted(given.items()))]),
        task: {"entry": "__main__:make_model"},
    }
    try:
        return ScoredEntry.model_validate(defaults | given)
    except ValidationError as error:
        raise TagboardError(f"`evaluate` takes further keywords as manifest keys:\n{explain(error)}") from error
