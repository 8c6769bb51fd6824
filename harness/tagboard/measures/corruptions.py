"""The test-time corruptions of MCR. Each takes away the head of one fixed order, so higher rates contain lower ones."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from tagboard.data.draws import Stream, text_keys
from tagboard.data.negatives import pair_keys

_TEXTS_AT_A_TIME = 2000


def _share(rate: float, size: int) -> int:
    return (round(rate * 100) * size + 50) // 100


def drop_edges(edges: NDArray, rate: float, run: int) -> NDArray:
    order = Stream("drop_edge", run).order(pair_keys(edges))
    return edges[np.sort(order[_share(rate, len(edges)) :])]


def drop_nodes(edges: NDArray, num_nodes: int, rate: float, run: int) -> NDArray:
    """The edges that are left when that share of the nodes has none."""
    dropped = np.zeros(num_nodes, bool)
    dropped[Stream("drop_node", run).permutation(num_nodes)[: _share(rate, num_nodes)]] = True
    return edges[~dropped[edges].any(axis=1)]


def mask_texts(ids: Sequence[str], texts: Sequence[str], rate: float) -> list[str]:
    """Each text without that share of its space-separated words. The draw follows the node's id."""
    masked = []
    for start in range(0, len(texts), _TEXTS_AT_A_TIME):
        words = [text.split() for text in texts[start : start + _TEXTS_AT_A_TIME]]
        lengths = np.array([len(each) for each in words])
        starts = np.cumsum(lengths) - lengths
        keys = text_keys(ids[start : start + _TEXTS_AT_A_TIME])
        bits = Stream("mask_text").bits(np.repeat(keys, lengths), np.arange(lengths.sum()) - np.repeat(starts, lengths))
        for own_words, own_bits in zip(words, np.split(bits, starts[1:]), strict=True):
            kept = np.ones(len(own_words), bool)
            kept[own_bits.argsort()[: _share(rate, len(own_words))]] = False
            masked.append(" ".join(compress(own_words, kept.tolist())))
    return masked
