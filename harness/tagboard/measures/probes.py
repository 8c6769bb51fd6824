"""GTCE's explanation method: take away the evidence that the other modality supports most, and least."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.contract.words import WORD
from tagboard.data.draws import Stream, text_keys
from tagboard.data.hard_negatives import rounded
from tagboard.data.negatives import pair_keys
from tagboard.data.tfidf import Words

MAX_PROBES, MIN_PROBES = 128, 20
THIRDS = 3


@dataclass(frozen=True)
class Probes:
    queries: NDArray
    """Positions among the test queries."""
    nodes: NDArray
    texts: list[list[str]]
    """For the top, middle and bottom third: the probes' texts without it."""
    cuts: list[NDArray]
    """For each third: the keys of the edges to cut."""


def occlude(candidates: NDArray, adjacency: csr_array, texts: Sequence[str], words: Words, stream: Stream) -> Probes:
    """`candidates` is [queries, k]: the nodes that each test query could be probed at."""
    queries, nodes = _choose(candidates, adjacency, words.counts, stream.branch("choice"))
    occluded: list[list[str]] = [[] for _ in range(THIRDS)]
    cuts: list[list[int]] = [[] for _ in range(THIRDS)]
    for node in nodes:
        neighbours, own = _row(adjacency, node), _row(words.counts, node)
        names = [words.vocabulary[word] for word in own]
        used = np.sort(np.concatenate([_row(words.counts, neighbour) for neighbour in neighbours]))
        support = words.idf[own] * (used.searchsorted(own, "right") - used.searchsorted(own)) / len(neighbours)
        for third, chosen in enumerate(_thirds(support, stream.branch("words").bits(node, text_keys(names)))):
            occluded[third].append(_without(texts[node], {names[place] for place in chosen}))
        cosines = words.tfidf[neighbours] @ words.tfidf[[node]].toarray()[0]
        keys = pair_keys(np.column_stack([np.full(len(neighbours), node), neighbours]))
        for third, chosen in enumerate(_thirds(cosines, stream.branch("edges").bits(keys))):
            cuts[third].extend(keys[chosen])
    return Probes(queries, nodes, occluded, [np.array(keys, np.int64) for keys in cuts])


def _row(matrix: csr_array, row: int) -> NDArray:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def _choose(candidates: NDArray, adjacency: csr_array, counts: csr_array, stream: Stream) -> tuple[NDArray, NDArray]:
    """Probes share no neighbour, so that all can be occluded in one pass."""
    eligible = (np.diff(adjacency.indptr) >= THIRDS) & (np.diff(counts.indptr) >= THIRDS)
    claimed = np.zeros(adjacency.shape[0], bool)
    chosen: dict[int, int] = {}
    for place in stream.permutation(candidates.size):
        query, node = place // candidates.shape[1], candidates.flat[place]
        if query in chosen or not eligible[node] or claimed[node] or claimed[_row(adjacency, node)].any():
            continue
        chosen[query] = node
        claimed[node] = claimed[_row(adjacency, node)] = True
        if len(chosen) == MAX_PROBES:
            break
    return np.array(list(chosen), np.int64), np.array(list(chosen.values()), np.int64)


def _thirds(scores: NDArray, tie_breaks: NDArray) -> list[NDArray]:
    order, size = np.lexsort((tie_breaks, -rounded(scores))), len(scores) // THIRDS
    return [order[start : start + size] for start in (0, (len(order) - size) // 2, len(order) - size)]


def _without(text: str, words: set[str]) -> str:
    return " ".join(WORD.sub(lambda match: "" if match[0].lower() in words else match[0], text).split())
