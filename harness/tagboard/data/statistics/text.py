"""Homophily, and the statistics of single texts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.data.dataset import Dataset
from tagboard.data.draws import Stream
from tagboard.data.statistics.audit import class_names_in_texts, near_duplicates_across_cut
from tagboard.data.tfidf import Words

CHARACTER_BUDGET = 30_000_000
_SMALLEST_SAMPLE = 100
_ENTRIES_AT_ONCE = 2_000_000


def labels(dataset: Dataset) -> dict[str, Any]:
    sizes = np.bincount(dataset.labels[dataset.labels >= 0])
    ends = dataset.labels[dataset.edges]
    ends = ends[(ends >= 0).all(axis=1)]
    return {
        "classes": int(np.count_nonzero(sizes)),
        "labelled_nodes": int(sizes.sum()),
        "smallest_class": int(sizes[sizes > 0].min()) if len(sizes) else None,
        "label_homophily": np.mean(ends[:, 0] == ends[:, 1]) if len(ends) else None,
    }


def wording(dataset: Dataset) -> tuple[dict[str, Any], dict[str, Any]]:
    """The TF-IDF homophily, and the statistics of single texts. Near-duplicates cannot be found in a sample."""
    mean_length = sum(map(len, dataset.texts)) // dataset.num_nodes + 1
    size = max(CHARACTER_BUDGET // mean_length, _SMALLEST_SAMPLE)
    edges, sample = dataset.edges, min(size, dataset.num_nodes)
    if len(edges) > size:
        edges = edges[Stream("statistics").distinct(len(edges), size)]
    words = dataset.words if sample == dataset.num_nodes else None
    if words is None:
        read = np.union1d(np.arange(sample), edges)
        words, edges = Words(dataset.texts[node] for node in read), read.searchsorted(edges)
    vectors, lengths = words.tfidf[:sample], words.counts[:sample].sum(axis=1, dtype=np.int64)
    total = vectors.sum(axis=0)
    has_words = bool(words.vocabulary)
    homophily = {
        "edge_homophily": _mean_cosine(words.tfidf, edges) if has_words else None,
        "random_pair_homophily": (
            max(round(total @ total - np.count_nonzero(lengths), 9), 0) / (sample * (sample - 1)) if has_words else None
        ),
        "homophily_sampled": len(edges) < len(dataset.edges) or sample < dataset.num_nodes,
    }
    return homophily, {
        "mean_words": lengths.mean(),
        "median_words": float(np.median(lengths)),
        "max_words": int(lengths.max()),
        **class_names_in_texts(dataset, sample),
        "words_sampled": sample < dataset.num_nodes,
        **(near_duplicates_across_cut(dataset) if dataset.times is not None and sample == dataset.num_nodes else {}),
    }


def _mean_cosine(vectors: csr_array, pairs: NDArray) -> float:
    entries = np.diff(vectors.indptr)[pairs].sum()
    blocks = np.array_split(pairs, entries // _ENTRIES_AT_ONCE + 1)
    return sum(vectors[block[:, 0]].multiply(vectors[block[:, 1]]).sum() for block in blocks) / len(pairs)
