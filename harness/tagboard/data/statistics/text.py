"""Homophily, and an audit of the texts for what makes a task easier than it looks."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagboard.contract.words import split_words
from tagboard.data.dataset import Dataset
from tagboard.data.draws import Stream
from tagboard.data.negatives import pair_keys
from tagboard.data.tfidf import Words
from tagboard.errors import TagboardError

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
    """The TF-IDF homophily, and the statistics of single texts."""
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
        "class_name_in_text": _naming_own_class(dataset, sample),
        "words_sampled": sample < dataset.num_nodes,
    }


def _mean_cosine(vectors: csr_array, pairs: NDArray) -> float:
    entries = np.diff(vectors.indptr)[pairs].sum()
    blocks = np.array_split(pairs, entries // _ENTRIES_AT_ONCE + 1)
    return sum(vectors[block[:, 0]].multiply(vectors[block[:, 1]]).sum() for block in blocks) / len(pairs)


def _naming_own_class(dataset: Dataset, sample: int) -> float | None:
    """The share of labelled texts that hold the words of their class's name, in order."""
    labelled = np.flatnonzero(dataset.labels[:sample] >= 0).tolist()
    names = {label: _phrase(dataset.class_names[label]) for label in np.unique(dataset.labels[labelled])}
    found = sum(bool(names[dataset.labels[node]].search(dataset.texts[node].lower())) for node in labelled)
    return found / len(labelled) if len(labelled) else None


def _phrase(name: str) -> re.Pattern[str]:
    first, *others = split_words(name.replace("_", " ")) or ["(?!)"]
    # The literal goes first, since only then does `re` skip ahead to it.
    return re.compile(rf"{first}(?<!\w{first})" + "".join(rf"[\W_]+{word}" for word in others) + r"\b")


def identical_texts(dataset: Dataset, task: str) -> dict[str, Any]:
    first_use: dict[str, int] = {}
    text_of = np.array(
        [first_use.setdefault(text, node) if text.strip() else -1 for node, text in enumerate(dataset.texts)]
    )
    repeated = int((text_of >= 0).sum()) - len(first_use)
    ends = text_of[dataset.edges]
    return {
        "empty_texts": int((text_of < 0).sum()),
        "repeated_texts": repeated,
        "edges_with_identical_texts": int(((ends[:, 0] == ends[:, 1]) & (ends[:, 0] >= 0)).sum()),
        "identical_across_split": _seen_in_training(dataset, task, text_of) if repeated else 0,
    }


def _seen_in_training(dataset: Dataset, task: str, text_of: NDArray) -> int | None:
    """Test nodes with the text of a training node, or test edges of split 0 with the texts of a training edge."""
    try:
        split = dataset.link_split(0) if task == "link" else dataset.node_split()
    except TagboardError:
        return None
    train, test = text_of[split.train], text_of[split.test]
    if task == "link":
        train, test = (pair_keys(ends[(ends >= 0).all(axis=1)]) for ends in (train, test))
    return int(np.isin(test[test >= 0], train).sum())
