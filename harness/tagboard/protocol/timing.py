"""FOR's measurements: the model and a fixed GCN, timed in turn on the same queries."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, eye_array

from tagboard.contract import Graph, count_words
from tagboard.contract.graph import DENSE_WORD_COLUMNS
from tagboard.data.draws import Stream
from tagboard.protocol.handover import TextFiles
from tagboard.protocol.interview import Interview
from tagboard.schema.factsheet import Timing
from tagboard.text.corpus import store_word_counts

WIDTH = 64
FEWEST_CALLS, MOST_CALLS = 3, 7
_ENOUGH_SECONDS = 1
_SAMPLED_TEXTS = 300


def time_inference(interview: Interview) -> Timing:
    questions, features = interview.questions, interview.features
    queries, sets = questions.arrays["queries"], list(questions.texts.sets)
    words_only = TextFiles(sets, [store_word_counts(text_set) for text_set in sets], {}, {})
    graph = replace(features.graph(questions.texts, questions.arrays["edges"]), files=words_only).open()
    reference_gcn(graph, queries)  # the model has had its first call too
    seconds: list[float] = []
    gnn_seconds = []
    while len(seconds) < FEWEST_CALLS or (len(seconds) < MOST_CALLS and sum(seconds) < _ENOUGH_SECONDS):
        seconds.append(max(interview.ask(queries).seconds, 0))
        gnn_seconds.append(_processor_seconds(lambda: reference_gcn(graph, queries)))
    counting = _counting_seconds(graph)
    return Timing(
        queries=len(queries),
        seconds=seconds,
        gnn_seconds=gnn_seconds,
        feature_seconds=(counting if features.words else 0) + features.encoding_seconds(questions.texts),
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
