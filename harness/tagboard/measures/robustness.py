"""MCR: the score that is lost when the graph is corrupted at test time."""

import statistics
from collections.abc import Sequence
from functools import partial

from tagboard.measures import corruptions
from tagboard.measures.measure import NOT_INDUCTIVE, FinishedRun, Fit, Measure, Subject, Wanted, needs_level, summary
from tagboard.metrics.equations import mean_degradation
from tagboard.records import Stored
from tagboard.schema.factsheet import Corruption, Robustness, RobustnessRun, Summary
from tagboard.schema.manifest import Manifest, Modality
from tagboard.settings.problem import Problem
from tagboard.settings.setting import Setting
from tagboard.tasks.queries import Batch, NodeTexts

RATES = (0.2, 0.5, 0.8)
MCR_RATE = 0.5
REACHING: dict[Modality, list[Corruption]] = {
    "structure": ["drop_edge", "drop_node"],
    "gnn": ["drop_edge", "drop_node", "mask_text"],
    "text": ["mask_text"],
    "fusion": ["drop_edge", "drop_node", "mask_text"],
}


class MultiChannelRobustness(Measure):
    key, level = "robustness", 2

    def obstacle(self, entry: Manifest, setting: Setting) -> str | None:
        return None if entry.inductive else NOT_INDUCTIVE

    def prepare(self, wanted: Wanted) -> list[Stored[NodeTexts]]:
        """The texts masked at each rate."""
        source, problem = wanted.benchmark.source, wanted.benchmark.problem(wanted.run, wanted.scope.metrics).load()
        clean = problem.test.batch.graph.texts

        def masked(rate: float) -> NodeTexts:
            dataset, nodes = source.dataset, problem.nodes.tolist()
            ids, texts = [dataset.ids[node] for node in nodes], [dataset.texts[node] for node in nodes]
            return clean.rewritten(corruptions.mask_texts(ids, texts, rate))

        return [source.cached(f"masked-{rate}-{clean.digest[:16]}", partial(masked, rate)) for rate in RATES]

    def ask(self, fit: Fit, masked: list[Stored[NodeTexts]]) -> None:
        batch, score = fit.problem.quick.batch, partial(fit.score, fit.problem.quick, fit.setting.quick_metric)
        # Asked again, in the batch that the corrupted passes use, so that no change comes from the batch.
        clean = score()
        retained: dict[Corruption, dict[str, float]] = {}
        for rate, texts in zip(RATES, map(Stored.load, masked), strict=True):
            thinned = corruptions.drop_edges(batch.graph.edges, rate, fit.run)
            isolated = corruptions.drop_nodes(batch.graph.edges, batch.graph.num_nodes, rate, fit.run)
            corrupted: dict[Corruption, Batch] = {
                "drop_edge": batch.on(edges=thinned),
                "drop_node": batch.on(edges=isolated),
                "mask_text": batch.on(texts),
                "joint": batch.on(texts, thinned),
            }
            for kind, changed in corrupted.items():
                retained.setdefault(kind, {})[str(rate)] = score(changed)
        fit.record["robustness"] = RobustnessRun(clean=clean, retained=retained)

    def calls(self, problem: Problem, masked: list[Stored[NodeTexts]]) -> list[int]:
        return [len(problem.quick.batch.queries)] * (1 + 4 * len(RATES))

    def figures(self, subject: Subject, finished: Sequence[FinishedRun]) -> Robustness | str:
        taken = [each.run.robustness for each in finished if each.run.robustness]
        if not taken:
            return needs_level(self.level)
        reaching = REACHING[subject.entry.modality]
        losses = [
            mean_degradation(run.clean, [run.retained[kind][str(MCR_RATE)] for kind in reaching]) for run in taken
        ]
        return Robustness(
            metric=subject.setting.quick_metric,
            rates=list(RATES),
            mcr_rate=MCR_RATE,
            mcr_corruptions=reaching,
            clean=Summary(**summary([run.clean for run in taken])),
            retained={
                kind: {rate: Summary(**summary([run.retained[kind][rate] for run in taken])) for rate in rates}
                for kind, rates in taken[0].retained.items()
            },
            mcr=statistics.fmean(losses),
            mcr_runs=losses,
        )
