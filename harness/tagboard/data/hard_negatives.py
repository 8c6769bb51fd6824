"""The negatives of `mrr_hard`: the non-neighbours that simple heuristics like best (after HeaRT)."""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import batched

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.data.draws import Stream
from tagboard.data.negatives import LIST_LENGTH, kept_ends

MAX_NODES = 50_000
DAMPING = 0.85
ITERATIONS = 50
_BLOCK = 32  # kept ends at a time: few enough that their PageRank vectors stay in the processor's cache
_MOST_THREADS = 8
_POWERS_OF_TEN = np.array([float(f"1e{exponent}") for exponent in range(-290, 30)])


def hard_lists(
    positives: NDArray,
    visible: csr_array,
    known: csr_array,
    words: csr_array,
    columns: list[NDArray] | None,
    stream: Stream,
) -> NDArray:
    """[P, 2, LIST_LENGTH], padded with -1.

    Heuristics see the `visible` edges and the TF-IDF rows `words`; no negative is a `known` edge.
    """
    num_nodes = visible.shape[0]
    adjacency = visible.astype(np.float64)
    walk = csr_array(adjacency.multiply(1 / np.maximum(np.diff(adjacency.indptr), 1)))  # column j sums to 1
    words_by_column = words.T.tocsr()
    lists = np.full((len(positives), 2, LIST_LENGTH), -1, np.int64)
    ends_at = defaultdict(list)
    for row, column, excluded in kept_ends(positives, known):
        ends_at[positives[row, column]].append((row, column, excluded))

    def fill(block: tuple[int, ...]) -> None:
        nodes = np.array(block)
        heuristics = (
            (walk[nodes] @ adjacency).toarray(),
            personalised_pagerank(walk, nodes),
            (words[nodes] @ words_by_column).toarray(),
        )
        for place, node in enumerate(nodes):
            for row, column, excluded in ends_at[node]:
                allowed = np.full(num_nodes, columns is None)
                if columns is not None:
                    allowed[columns[1 - column]] = True
                allowed[excluded] = False
                candidates = np.flatnonzero(allowed)
                scores = [heuristic[place, candidates] for heuristic in heuristics]
                best = candidates[_best_by_minimum_rank(scores, stream.bits(node, candidates))]
                lists[row, column, : len(best)] = best

    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _MOST_THREADS)) as pool:  # SciPy's products free the GIL
        list(pool.map(fill, batched(ends_at, _BLOCK, strict=False)))
    return lists


def personalised_pagerank(walk: csr_array, nodes: NDArray) -> NDArray:
    """[len(nodes), n]. `walk` is the adjacency matrix with each column divided by its degree."""
    damped, restart = walk * DAMPING, (nodes, np.arange(len(nodes)))
    ranks = np.zeros((walk.shape[0], len(nodes)))
    ranks[restart] = 1
    for _ in range(ITERATIONS):
        ranks = damped @ ranks
        ranks[restart] += 1 - DAMPING
    return np.ascontiguousarray(ranks.T)


def rounded(scores: NDArray) -> NDArray:
    """Positive scores to 9 significant digits, so that a platform's last bits decide no order."""
    unit = _POWERS_OF_TEN[np.maximum(_POWERS_OF_TEN.searchsorted(scores, "right") - 9, 0)]
    return np.rint(scores / unit) * unit


def _best_by_minimum_rank(heuristics: list[NDArray], tie_breaks: NDArray) -> NDArray:
    """Positions of the best candidates. One with no rank comes last, so that the hashed order fills up."""
    minimum_rank = np.full(len(tie_breaks), LIST_LENGTH)
    for scores in heuristics:
        ranked = np.flatnonzero(scores > 0)
        if len(ranked) > LIST_LENGTH:
            # Only the top can matter; the margin keeps whatever may round to a tie with it.
            ranked = ranked[scores[ranked] >= np.partition(scores[ranked], -LIST_LENGTH)[-LIST_LENGTH] * (1 - 1e-7)]
        top = ranked[np.lexsort((tie_breaks[ranked], -rounded(scores[ranked])))[:LIST_LENGTH]]
        minimum_rank[top] = np.minimum(minimum_rank[top], np.arange(len(top)))
    chosen = np.flatnonzero(minimum_rank < LIST_LENGTH)
    if len(chosen) < LIST_LENGTH:
        chosen = np.arange(len(tie_breaks))
    return chosen[np.lexsort((tie_breaks[chosen], minimum_rank[chosen]))[:LIST_LENGTH]]
