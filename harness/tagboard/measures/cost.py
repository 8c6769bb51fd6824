"""What an entry costs, and FOR: its inference time beside a fixed GCN's, timed in turn on the same queries."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, eye_array

from tagboard.contract import Graph, count_words
from tagboard.contract.graph import DENSE_WORD_COLUMNS
from tagboard.data.draws import Stream
from tagboard.measures.measure import FinishedRun, Fit, Measure, Partly, Subject, Wanted, needs_level
from tagboard.metrics.equations import overhead_ratio
from tagboard.schema.factsheet import Cost, Run, Timing
from tagboard.schema.language_models import PromptCost
from tagboard.settings.problem import Problem
from tagboard.tasks.asker import Asker
from tagboard.tasks.graph_files import TextFiles
from tagboard.tasks.queries import Batch
from tagboard.text.corpus import store_word_counts

WIDTH = 64
FEWEST_CALLS, MOST_CALLS = 3, 7
TIMING_LEVEL = 3
_ENOUGH_SECONDS = 1
_SAMPLED_TEXTS = 300
_TIMED = (
    "warm_seconds_per_query",
    "cold_seconds_per_query",
    "gnn_warm_seconds_per_query",
    "gnn_cold_seconds_per_query",
    "warm_overhead_ratio",
    "overhead_ratio",
    "overhead_interval",
)
_NOT_RECORDED = "The release that scored the entry did not record it."
_REASONS = {
    "peak_memory_bytes": "The model had no process of its own to measure.",
    "parameters": "The fitted model holds no torch module or array to count.",
    "encoding_seconds": _NOT_RECORDED,
    "encoding_peak_memory_bytes": _NOT_RECORDED,
}


class FusionOverhead(Measure):
    key = "cost"

    def prepare(self, wanted: Wanted) -> bool:
        """Whether to time inference."""
        return wanted.scope.level >= TIMING_LEVEL and wanted.run == 0

    def ask(self, fit: Fit, is_timed: bool) -> None:
        features, batch = fit.asker.features, fit.problem.quick.batch
        fit.record["encoding_seconds"] = features.encoding_seconds(batch.graph.texts)
        fit.record["encoding_peak_memory_bytes"] = features.encoding_peak_memory()
        if is_timed:
            fit.record["timing"] = time_inference(fit.asker, batch)
        fit.record["language_models"] = fit.asker.services.usage()

    def calls(self, problem: Problem, is_timed: bool) -> list[int]:
        return [len(problem.quick.batch.queries)] * MOST_CALLS * is_timed

    def figures(self, subject: Subject, finished: Sequence[FinishedRun]) -> Partly:
        runs, encoders = [each.run for each in finished], subject.provenance.encoders.values()
        cost = Cost(
            fit_seconds=statistics.fmean(run.fit_seconds for run in runs),
            peak_memory_bytes=max((run.peak_memory_bytes for run in runs if run.peak_memory_bytes), default=None),
            encoding_seconds=_encoding_seconds(runs[0]) if encoders else 0,
            encoding_peak_memory_bytes=runs[0].encoding_peak_memory_bytes if encoders else 0,
            parameters=runs[0].parameters,
            encoder_parameters=sum(encoder.parameters for encoder in encoders),
            language_models={
                name: PromptCost.of(model, [run.language_models[name] for run in runs])
                for name, model in subject.entry.language_models.items()
                if name in runs[0].language_models
            },
            budget=subject.budget,
            **(_overhead(runs[0].timing) if runs[0].timing else dict.fromkeys(_TIMED)),
        )
        missing = (name for name, value in cost if value is None)
        return Partly(cost, {name: _REASONS.get(name, needs_level(TIMING_LEVEL)) for name in missing})


def _encoding_seconds(run: Run) -> float | None:
    if run.encoding_seconds is None and run.timing:  # schema 1 had it at level 3 only, within another figure
        return max(run.timing.feature_seconds - run.timing.gnn_feature_seconds, 0)
    return run.encoding_seconds


def _overhead(timing: Timing) -> dict[str, Any]:
    warm, gnn_warm = statistics.median(timing.seconds), statistics.median(timing.gnn_seconds)
    cold, gnn_cold = warm + timing.feature_seconds, gnn_warm + timing.gnn_feature_seconds
    ratios = [
        overhead_ratio(own + timing.feature_seconds, gnn + timing.gnn_feature_seconds)
        for own, gnn in zip(timing.seconds, timing.gnn_seconds, strict=True)
    ]
    per_query = [seconds / timing.queries for seconds in (warm, cold, gnn_warm, gnn_cold)]
    overheads = [overhead_ratio(warm, gnn_warm), overhead_ratio(cold, gnn_cold), (min(ratios), max(ratios))]
    return dict(zip(_TIMED, [*per_query, *overheads], strict=True))


def time_inference(asker: Asker, batch: Batch) -> Timing:
    features, queries, sets = asker.features, batch.queries, batch.graph.texts.folders
    words_only = TextFiles(sets, [store_word_counts(text_set) for text_set in sets], {}, {})
    graph = replace(features.files(batch.graph), files=words_only).open()
    reference_gcn(graph, queries)  # the model has had its first call too
    seconds: list[float] = []
    gnn_seconds = []
    while len(seconds) < FEWEST_CALLS or (len(seconds) < MOST_CALLS and sum(seconds) < _ENOUGH_SECONDS):
        seconds.append(max(asker.timed(batch).seconds, 0))
        gnn_seconds.append(_processor_seconds(lambda: reference_gcn(graph, queries)))
    counting = _counting_seconds(graph)
    return Timing(
        queries=len(queries),
        seconds=seconds,
        gnn_seconds=gnn_seconds,
        feature_seconds=(counting if features.words else 0) + features.encoding_seconds(batch.graph.texts),
        gnn_feature_seconds=counting,
    )


def reference_gcn(graph: Graph, queries: NDArray) -> NDArray:
    """An untrained two-layer GCN on word counts."""
    first, second = _weights()
    scale = diags_array((graph.degrees + 1).astype(np.float32) ** -0.5)
    spread = scale @ (graph.adjacency + eye_array(graph.num_nodes, dtype=np.float32)) @ scale
    counts = graph.word_counts
    folded = csr_array((counts.data, counts.indices % len(first), counts.indptr), (graph.num_nodes, len(first)))
    # einsum, as it keeps to one thread where BLAS would not.
    hidden = spread @ np.einsum("ni,io->no", np.maximum(spread @ (folded @ first), 0), second)
    return hidden[queries] if queries.ndim == 1 else (hidden[queries[:, 0]] * hidden[queries[:, 1]]).sum(axis=1)


@cache
def _weights() -> list[NDArray]:
    values = Stream("reference GCN").below(1000, np.arange((DENSE_WORD_COLUMNS + WIDTH) * WIDTH))
    return np.split((values.astype(np.float32) / 1000 - 0.5).reshape(-1, WIDTH), [DENSE_WORD_COLUMNS])


def _counting_seconds(graph: Graph) -> float:
    """Timed on the first texts, which are a random sample, and scaled by words."""
    sample = graph.texts[:_SAMPLED_TEXTS]
    seconds = np.median([_processor_seconds(lambda: count_words(sample)) for _ in range(FEWEST_CALLS)])
    return float(seconds * (graph.word_counts.sum() + 1) / (graph.word_counts[: len(sample)].sum() + 1))


def _processor_seconds(work: Callable[[], object]) -> float:
    """This thread's own time: other runs share the harness's process."""
    start = time.thread_time()
    work()
    return max(time.thread_time() - start, time.get_clock_info("thread_time").resolution)
