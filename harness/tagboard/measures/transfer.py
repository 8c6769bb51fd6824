"""CMT: the score on another dataset, with no further fitting."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagboard.contract import LabelledNodes
from tagboard.data.draws import Stream
from tagboard.errors import EntryError
from tagboard.measures.measure import NOT_INDUCTIVE, STANDARD_ONLY, FinishedRun, Fit, Measure, Subject, Wanted, summary
from tagboard.records import Stored
from tagboard.schema.factsheet import Transfer, TransferRun
from tagboard.schema.manifest import Manifest
from tagboard.schema.versions import STANDARD
from tagboard.settings.problem import Problem
from tagboard.settings.setting import Setting

EXAMPLES_PER_CLASS = 5

type Targets = dict[str, tuple[str, Stored[Problem]]]
"""Each one's digest and problem, by name."""


class CrossModalTransfer(Measure):
    key = "transfer"

    def obstacle(self, entry: Manifest, setting: Setting) -> str | None:
        if setting.name != STANDARD:
            return STANDARD_ONLY
        if not entry.inductive:
            return NOT_INDUCTIVE
        return None if entry.transfers else "The entry declares that it does not transfer."

    def prepare(self, wanted: Wanted) -> Targets:
        return {each.source.name: (each.source.digest, each.problem(wanted.run)) for each in wanted.targets}

    def ask(self, fit: Fit, targets: Targets) -> None:
        fit.record["transfer"] = {}
        for name, (digest, problem) in targets.items():
            quick, chance, advice = problem.load().quick, 0.5, ""
            batch = quick.batch
            if known := batch.known:
                batch, chance = replace(batch, known=examples(known, fit.run)), 1 / len(known.class_names)
                advice = (
                    "\nIf the model cannot take another dataset's classes, set `transfers = false` in its manifest."
                )
            try:
                score = fit.score(quick, fit.setting.quick_metric, batch)
            except EntryError as error:
                raise EntryError(f"On {name}: {error}{advice}") from error
            fit.record["transfer"][name] = TransferRun(score=score, chance=chance, dataset_digest=digest)

    def calls(self, problem: Problem, targets: Targets) -> list[int]:
        return [len(target.load().quick.batch.queries) for _, target in targets.values()]

    def figures(self, subject: Subject, finished: Sequence[FinishedRun]) -> dict[str, Transfer] | str:
        transfers = {
            target: Transfer(
                **summary([each.run.transfer[target].score for each in finished if target in each.run.transfer]),
                metric=subject.setting.quick_metric,
                chance=first.chance,
                dataset_digest=first.dataset_digest,
            )
            for target, first in finished[0].run.transfer.items()
        }
        return transfers or "No target was named for this source; transfer to it is in the other dataset's factsheet."


def examples(train: LabelledNodes, run: int) -> LabelledNodes:
    """A few nodes of each class, drawn anew in each run."""
    order = Stream("examples", run).order(train.nodes)
    by_class = [order[train.labels[order] == label][:EXAMPLES_PER_CLASS] for label in np.unique(train.labels)]
    chosen = np.sort(np.concatenate(by_class))
    return LabelledNodes(train.nodes[chosen], train.labels[chosen], train.class_names)
