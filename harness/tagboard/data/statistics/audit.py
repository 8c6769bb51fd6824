"""An audit of the texts, for what makes a task easier than it looks."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagboard.contract.words import split_words
from tagboard.data.dataset import Dataset
from tagboard.data.negatives import pair_keys
from tagboard.errors import TagboardError

NEAR_COSINE = 0.9
NEW_PERCENT = 20
PRODUCT_BUDGET = 300_000_000  # products of two words' weights
_PRODUCTS_AT_ONCE = 10_000_000
_QUICK_NODES, _QUICK_CHARACTERS = 2_000, 5_000_000
_NOTABLE_SHARE = 0.1


def audit_warnings(dataset: Dataset) -> Iterator[str]:
    """What a quick look finds, a sentence each."""
    names = class_names_in_texts(dataset, _QUICK_NODES)
    own, other = (names[key] or 0 for key in ("class_name_in_text", "other_class_name_in_text"))
    if own >= _NOTABLE_SHARE + other:
        yield (
            f"The label stands in the text: {own:.0%} of the texts name their own class, and {other:.0%} a given "
            "other one. If it was put there, a model can read the answer off."
        )
    sample = [text for text in dataset.texts[: 50 * _QUICK_NODES] if text]
    if sample and (repeated := 1 - len(set(sample)) / len(sample)) >= _NOTABLE_SHARE:
        yield f"{repeated:.0%} of the texts repeat another node's. Check that the text column is the right one."
    if dataset.times is not None and sum(map(len, dataset.texts)) <= _QUICK_CHARACTERS:
        share = near_duplicates_across_cut(dataset)["near_duplicates_across_cut"]
        if share >= _NOTABLE_SHARE:
            yield f"{share:.0%} of the newest nodes have nearly the text of an older one, so they are not quite new."


def class_names_in_texts(dataset: Dataset, sample: int) -> dict[str, Any]:
    """The share of labelled texts that hold the words of their class's name, in order; and, as the rate of chance,
    the share that hold the name of one other class."""
    labelled = np.flatnonzero(dataset.labels[:sample] >= 0)
    own, classes = dataset.labels[labelled], len(dataset.class_names)
    other = (own + 1 + labelled % max(classes - 1, 1)) % max(classes, 1)
    texts = [dataset.texts[node].lower() for node in labelled.tolist()]
    phrases = {label: _phrase(dataset.class_names[label]) for label in np.union1d(own, other)}

    def share(labels: NDArray) -> float | None:
        found = [bool(phrases[label].search(text)) for text, label in zip(texts, labels, strict=True)]
        return sum(found) / len(found) if found else None

    return {"class_name_in_text": share(own), "other_class_name_in_text": share(other) if classes > 1 else None}


def _phrase(name: str) -> re.Pattern[str]:
    first, *others = split_words(name.replace("_", " ")) or ["(?!)"]
    # The literal goes first, since only then does `re` skip ahead to it.
    return re.compile(rf"{first}(?<!\w{first})" + "".join(rf"[\W_]+{word}" for word in others) + r"\b")


def near_duplicates_across_cut(dataset: Dataset) -> dict[str, Any]:
    """The share of the newest nodes whose TF-IDF cosine with an older node is at least `NEAR_COSINE`."""
    assert dataset.times is not None
    by_age = np.argsort(np.nan_to_num(dataset.times, nan=-np.inf), kind="stable")
    old, new = map(np.sort, np.split(by_age, [len(by_age) - max(len(by_age) * NEW_PERCENT // 100, 1)]))
    newer, older = dataset.words.tfidf[new], dataset.words.tfidf[old].T.tocsr()
    work = np.cumsum(newer.astype(bool) @ np.diff(older.indptr).astype(np.int64))
    asked = max(int(work.searchsorted(PRODUCT_BUDGET, "right")), 1)
    blocks = np.array_split(np.arange(asked), min(work[asked - 1] // _PRODUCTS_AT_ONCE + 1, asked))
    near = sum(np.count_nonzero(((newer[rows] @ older) >= NEAR_COSINE).sum(axis=1)) for rows in blocks)
    return {"near_duplicates_across_cut": near / asked, "near_duplicates_sampled": asked < len(new)}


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
