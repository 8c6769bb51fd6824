"""Runs the named checks on an entry, in order, and says what to do about each failure."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from tagboard.errors import TagboardError
from tagboard.runner.materials import Materials, bare_spec
from tagboard.runner.pinned import Pins
from tagboard.runner.plan import require_applicable
from tagboard.runner.process.limits import Limits
from tagboard.runner.process.worker import WorkerOptions, stop_workers_of, warm_up
from tagboard.schema.entries import find_entry
from tagboard.schema.versions import STANDARD
from tagboard.settings import chosen_settings
from tagboard.settings.benchmark import Benchmark, Source, label, text_sets_in
from tagboard.settings.problem import Problem
from tagboard.settings.setting import Setting
from tagboard.submission import behaviour
from tagboard.submission.declarations import check_ablations, check_manifest
from tagboard.submission.sample import sample_dataset
from tagboard.submission.trial import Trial
from tagboard.tasks.truth import RankedPairs
from tagboard.text.prompting.access import LOCAL_ONLY, Access, OutOfTokensError

CHECK_SECONDS = 900
ADVICE = {
    "manifest": "",
    "fit": "The class is built as `Class(**params)`. The graph has a few empty texts and isolated nodes.",
    "shapes": "`score` returns [P]; `classify` returns [Q, len(known.class_names)] probabilities. "
    "Beware of `squeeze()` on a batch of one, and apply a softmax to logits.",
    "finite": "Look for a division by zero, the logarithm of zero, or a learning rate that diverges.",
    "same-seed": "Python's, NumPy's and torch's global generators are seeded for you. Seed any other from "
    "`context.seed`, as in `np.random.default_rng(context.seed)`, and never stop training by the clock.",
    "query-order": "Return the answers in the order of the queries, and keep nothing from one call to the next.",
    "other-queries": "Answer each query from the graph and that query alone: normalise nothing over the batch, "
    "and call `eval()` on modules with batch norm.",
    "batch-hints": "",
    "inputs-unchanged": "Copy an array before changing it. `torch.from_numpy` shares its memory.",
    "empty-and-isolated": "Corruption empties texts and isolates nodes. Guard divisions by a degree or a length.",
    "modality": "Answer from the graph that `score` or `classify` is handed, not from one kept in `fit` "
    "(in PyG, `cached=True` keeps it). Or correct `modality`, or set `inductive = false`.",
    "inductive": "Set `inductive = false` if, and only if, the model is tied to the graph that it was fitted on. "
    "Set `transfers = false` if it takes changed edges and texts, but no other nodes or classes.",
    "ablations": "Each half is the entry without the other modality, and the text half uses the same encoders. "
    "A graph half gets no pretrained model, so it must read none. "
    "The simplest way is `text = { params = { ... } }`, with a parameter that turns the graph off.",
}
_PREREQUISITES = ("manifest", "fit", "shapes", "finite")


@dataclass(frozen=True)
class Verdict:
    check: str
    setting: Setting | None
    outcome: Literal["passed", "failed", "skipped"]
    detail: str = ""

    @property
    def label(self) -> str:
        if not (setting := self.setting):
            return self.check
        return f"{self.check} ({setting.task.name}{label(setting.name, None, ', ')})"


def check_entry(
    reference: str,
    *,
    settings: Sequence[str] = (),
    device: str = "cpu",
    sandbox: bool = False,
    access: Access = LOCAL_ONLY,
) -> Iterator[Verdict]:
    """By default in the standard setting, and in `zero-shot` if the entry claims it."""
    chosen = chosen_settings(settings or [STANDARD, "zero-shot"])
    yield (verdict := _judge("manifest", None, lambda: check_manifest(find_entry(reference))))
    if verdict.outcome == "failed":
        return
    entry, halves, pin = find_entry(reference), [], Pins(sandbox)
    if entry.manifest.ablations:
        yield (verdict := _judge("ablations", None, partial(check_ablations, entry)))
        # A half that is an entry of its own has been through these checks itself.
        halves = [half for half in entry.halves if half.manifest.ablation_of] if verdict.outcome == "passed" else []
    if entry.manifest.needs_gpu and device == "cpu":
        yield Verdict("fit", None, "skipped", "It needs a GPU: give --device cuda to run the other checks.")
        return
    for unbound in sorted(set(entry.manifest.endpoints) - access.endpoints.keys()):
        yield Verdict("fit", None, "skipped", f"It prompts an endpoint: give --endpoint {unbound}=URL to run the rest.")
        return
    options = WorkerOptions(sandbox=sandbox, limits=Limits(seconds=CHECK_SECONDS), watch_inputs=True)
    for task in entry.manifest.tasks:
        warm_up(bare_spec(pin(entry), task), options)
    require_applicable(entry, [[Benchmark(_source(), setting) for setting in chosen]], settings)
    problems = {setting: _problem(setting) for setting in chosen if not setting.refusal(entry.manifest)}
    try:
        materials = [
            Materials.gather(pin(each), text_sets_in(problems), device, sandbox, access) for each in (entry, *halves)
        ]
    except TagboardError as error:
        yield Verdict("fit", None, "failed", str(error))
        return
    for setting, problem in problems.items():
        trial, *others = (
            Trial(each.launch(_source().name, setting, 0, options), setting, problem)
            for each in materials
            if not setting.refusal(each.entry.manifest)
        )
        yield from _check_setting(trial, others)


def _check_setting(trial: Trial, halves: list[Trial]) -> Iterator[Verdict]:
    setting = trial.setting
    with ThreadPoolExecutor(1) as beside, trial:
        beside_thread = beside.submit(threading.current_thread).result()
        try:
            second_fit = beside.submit(trial.ask_twin, trial.batch)
            checks: dict[str, Callable[[Trial], Any]] = {
                "fit": behaviour.check_fit,
                "shapes": behaviour.check_shapes,
                "finite": behaviour.check_finite,
                "same-seed": lambda trial: behaviour.check_same_seed(trial, second_fit.result()),
                "query-order": behaviour.check_query_order,
                "other-queries": behaviour.check_other_queries,
                "empty-and-isolated": behaviour.check_empty_and_isolated,
            }
            if setting.name == STANDARD:  # elsewhere a model may rightly find no use for a modality
                checks["modality"] = behaviour.check_modality
            checks["inductive"] = behaviour.check_inductive
            if setting.truth is RankedPairs:
                checks["batch-hints"] = behaviour.check_batch_hints
            checks["inputs-unchanged"] = behaviour.check_inputs_unchanged
            judged_halves = [beside.submit(_check_half, half) for half in halves]
            if halves:
                checks["ablations"] = lambda trial: [each.result() for each in judged_halves]
            outcomes: dict[str, str] = {}
            for name, check in checks.items():
                if name == "batch-hints" and outcomes["empty-and-isolated"] == "failed":  # it asks about such nodes
                    yield Verdict(name, setting, "skipped", "It needs 'empty-and-isolated' to pass.")
                    continue
                yield (verdict := _judge(name, setting, partial(check, trial)))
                outcomes[name] = verdict.outcome
                trial.takes_other_nodes &= (name, verdict.outcome) != ("inductive", "failed")
                if verdict.outcome == "failed" and name in _PREREQUISITES:
                    yield Verdict("the rest", setting, "skipped", f"They need '{name}' to pass.")
                    return
        finally:
            beside.shutdown(wait=False, cancel_futures=True)
            stop_workers_of(beside_thread)


def _check_half(half: Trial) -> None:
    with half:
        behaviour.check_finite(half)
        if half.setting.name == STANDARD:
            behaviour.check_modality(half)


def _judge(name: str, setting: Setting | None, check: Callable[[], Any]) -> Verdict:
    try:
        check()
    except OutOfTokensError:
        raise
    except TagboardError as error:
        return Verdict(name, setting, "failed", f"{error}\n{ADVICE[name]}".strip())
    return Verdict(name, setting, "passed")


def _source() -> Source:
    return Source(sample_dataset())


def _problem(setting: Setting) -> Problem:
    return Benchmark(_source(), setting).problem(0).load()
