"""GTCE: whether the model leans on the evidence that the other modality supports."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagboard.contract.graph import adjacency_matrix
from tagboard.data.draws import Stream
from tagboard.data.negatives import pair_keys
from tagboard.measures import probes
from tagboard.measures.measure import (
    NOT_INDUCTIVE,
    STANDARD_ONLY,
    FinishedRun,
    Fit,
    Measure,
    Subject,
    Wanted,
    needs_level,
)
from tagboard.metrics.consistency import channel_agreement, probe_values
from tagboard.metrics.intervals import half_width
from tagboard.records import Stored
from tagboard.schema.factsheet import Channel, Consistency, ConsistencyRun
from tagboard.schema.manifest import Manifest
from tagboard.schema.versions import STANDARD
from tagboard.settings.problem import Problem
from tagboard.settings.setting import Setting
from tagboard.tasks.queries import NodeTexts

METHOD = "occlusion by thirds: words ranked by their use among neighbours, neighbours by TF-IDF cosine"
FLOAT_NOISE = 1e-5


@dataclass(frozen=True)
class Occlusions:
    queries: NDArray
    texts: list[NodeTexts]
    """Without each third of the probes' words; empty if the probes are too few."""
    cuts: list[NDArray]


class GraphTextConsistency(Measure):
    key, level = "consistency", 3

    def obstacle(self, entry: Manifest, setting: Setting) -> str | None:
        if setting.name != STANDARD:
            return STANDARD_ONLY
        return None if entry.inductive else NOT_INDUCTIVE

    def prepare(self, wanted: Wanted) -> Stored[Occlusions]:
        benchmark, draw = wanted.benchmark, wanted.benchmark.draw(wanted.run)

        def build() -> Occlusions:
            problem, view = benchmark.problem(draw, wanted.scope.metrics).load(), benchmark.view
            graph, stream = problem.test.batch.graph, Stream("probes", benchmark.setting.task.name, draw)
            adjacency = adjacency_matrix(graph.edges, graph.num_nodes)
            chosen = probes.occlude(problem.subjects, adjacency, view.texts, view.words, stream)
            enough = len(chosen.nodes) >= probes.MIN_PROBES
            return Occlusions(
                problem.subjects[chosen.queries].reshape(-1, *problem.test.batch.queries.shape[1:]),
                [graph.texts.patched(chosen.nodes, texts) for texts in chosen.texts if enough],
                chosen.cuts,
            )

        return benchmark.cached(f"probes-{draw}-{benchmark.sample}", build)

    def ask(self, fit: Fit, prepared: Stored[Occlusions]) -> None:
        occlusions, task = prepared.load(), fit.asker.task
        batch = fit.problem.test.batch.of(occlusions.queries)
        if not occlusions.texts:
            found = len(batch.queries)
            fit.not_measured[self.key] = f"It needs {probes.MIN_PROBES} probes, and the test set has {found}."
            return
        edges, clean = batch.graph.edges, fit.asker.ask(batch)
        keys = pair_keys(edges)
        without_edges = [fit.asker.ask(batch.on(edges=edges[~np.isin(keys, cut)])) for cut in occlusions.cuts]
        without_words = [fit.asker.ask(batch.on(texts)) for texts in occlusions.texts]
        noise = FLOAT_NOISE * np.abs(clean).max()
        agreements = [
            channel_agreement(np.stack([task.confidence(clean - answers, clean) for answers in channel]), noise)
            for channel in (without_words, without_edges)
        ]
        values = probe_values(*np.stack(agreements, axis=1))
        text, graph = (Channel(tau=tau.mean(), mass=mass.mean()) for tau, mass in agreements)
        fit.record[self.key] = ConsistencyRun(
            probes=len(values), gtce=values.mean(), std=values.std(ddof=1), text=text, graph=graph
        )

    def calls(self, problem: Problem, prepared: Stored[Occlusions]) -> list[int]:
        occlusions = prepared.load()
        return [len(occlusions.queries)] * (1 + 2 * probes.THIRDS) if occlusions.texts else []

    def figures(self, subject: Subject, finished: Sequence[FinishedRun]) -> Consistency | str:
        taken = [each.run.consistency for each in finished if each.run.consistency]
        if not taken:
            return finished[0].run.not_measured.get(self.key, needs_level(self.level))
        gtce = statistics.fmean(run.gtce for run in taken)
        # Runs on one split probe the same nodes, so more of them do not narrow the interval.
        independent = taken[0].probes if subject.split.shared else sum(run.probes for run in taken)
        margin = half_width(statistics.fmean(run.std**2 for run in taken) / independent, independent - 1)
        return Consistency(
            method=METHOD,
            probes=round(statistics.fmean(run.probes for run in taken)),
            text=_mean([run.text for run in taken]),
            graph=_mean([run.graph for run in taken]),
            gtce=gtce,
            interval=(max(gtce - margin, -1), min(gtce + margin, 1)),
            runs=[run.gtce for run in taken],
        )


def _mean(channels: list[Channel]) -> Channel:
    return Channel(tau=statistics.fmean(c.tau for c in channels), mass=statistics.fmean(c.mass for c in channels))
