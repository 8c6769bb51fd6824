"""Which entry predicts, in which setting, and what it was measured to score there."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagboard.board.best import best_on_validation
from tagboard.data.dataset import Dataset
from tagboard.errors import TagboardError
from tagboard.paths import bundled
from tagboard.results.factsheets import Result, factsheet_path, find_factsheets, read_result
from tagboard.results.identity import Version
from tagboard.results.standing import forget_entries, standing
from tagboard.schema.entries import Entry, find_entry
from tagboard.schema.versions import STANDARD, Task
from tagboard.settings import find_setting
from tagboard.settings.setting import Setting

BEST = "best"


def fitting_setting(task: Task, name: str | None, *, has_classes: bool, has_new_nodes: bool) -> Setting:
    if has_classes and name not in (None, "zero-shot"):
        raise TagboardError(f"--classes is for the setting zero-shot, and not for {name}.")
    return find_setting(task, name or ("zero-shot" if has_classes else "new-nodes" if has_new_nodes else STANDARD))


def with_classes(dataset: Dataset, classes: str | Sequence[str] | None) -> Dataset:
    """With these classes in place of its own, and no labels."""
    if classes is None:
        return dataset
    names = [name.strip() for name in (classes.split(",") if isinstance(classes, str) else classes)]
    if len(distinct := sorted(set(names) - {""})) < 2:
        raise TagboardError('Give two classes or more, as in --classes "sport,politics,science".')
    return replace(dataset, labels=np.full(dataset.num_nodes, -1), class_names=distinct, node_parts=None)


def results_on(dataset: Dataset, setting: Setting, folders: Sequence[Path]) -> list[Result]:
    """With no folder: the published ones, then those in ./results."""
    chosen = folders or [each for each in (bundled("leaderboard/results"), Path("results")) if each.is_dir()]
    ending = factsheet_path(Path(), "", dataset.name, setting.task.name, setting.name).parts
    results = (read_result(path) for path in find_factsheets(chosen) if path.parts[-2:] == ending)
    forget_entries()
    return [result for result in results if result.sheet.dataset.digest == dataset.digest]


def choose_entry(reference: str, dataset: Dataset, setting: Setting, results: Sequence[Result]) -> Entry:
    if reference == BEST:
        sheet = best_on_validation(results, dataset, setting.task.name, setting.name).sheet
        if (entry := standing(sheet).entry) is None:
            raise TagboardError(
                f"The best on validation is {sheet.entry.name}, which is not in submissions/. Give its folder instead."
            )
        return entry
    return require_serving(find_entry(reference), setting)


def require_serving(entry: Entry, setting: Setting) -> Entry:
    if refusal := setting.refusal(entry.manifest):
        raise TagboardError(f"{entry.name} cannot serve the {setting.task.name} task in {setting.name}: {refusal}.")
    return entry


def expectation(version: Version, dataset: Dataset, setting: Setting, results: Sequence[Result]) -> str:
    name, task = version.entry.name, setting.task.name
    sheets = [each.sheet for each in results if not each.sheet.provenance.self_run and version.scored(each.sheet)]
    scores = [(sheet.headline, score) for sheet in sheets if (score := sheet.scores[sheet.headline])]
    if not scores:
        return (
            f"{name} has no measured score here. `tagboard run {name} -d {dataset.name} --task {task} "
            f"--setting {setting.name}` tells what to expect, if the graph has the truth to test on."
        )
    metric, score = max(scores, key=lambda each: len(each[1].runs))
    spread = "" if score.std is None else f" ± {100 * score.std:.1f}"
    return f"What to expect: in {setting.name}, {name} had a test {metric} of {100 * score.mean:.1f}{spread}%."


def new_nodes_refusal(entry: Entry, setting: Setting) -> str | None:
    refusal = find_setting(setting.task.name, "new-nodes").refusal(entry.manifest)
    return refusal and f"{entry.name} cannot answer for new nodes: {refusal}."
