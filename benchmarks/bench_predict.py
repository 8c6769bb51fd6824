"""`predict` and `fit` on a small and a large graph, with their texts already encoded."""

import tempfile
from collections.abc import Iterator
from functools import partial

from timing import Row, seconds, tagboard

from tagboard import fit, load

PAIRS = 2_000_000  # the most that are scored without a shortlist


def new_nodes_row() -> Row:
    texts = load("mdn").texts
    new = {f"new {node}": f"A draft. {texts[node]}" for node in range(0, len(texts), len(texts) ** 2 // PAIRS + 1)}
    predict = partial(fit("linkboost", "mdn", setting="new-nodes").predict, new=new)
    predict()  # encodes the new texts
    return Row(f"`linkboost` on {len(new) * len(texts):,} pairs of new nodes and `mdn`'s", seconds(predict, 1), goal=20)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, entry in (("scipy-api", "ra"), ("mdn", "ra"), ("mdn", "linkboost")):
            predict = partial(tagboard, "predict", entry, "-d", name, "--task", "link", "--out", f"{folder}/links.csv")
            tagboard(
                "predict", "minilm-cosine", "-d", name, "--task", "link", "--top", 1, "--out", f"{folder}/links.csv"
            )
            work = f"`predict {entry} --task link --top 10`, every node of `{name}`"
            yield Row(work, seconds(predict, 1), goal=180 if name == "mdn" else None)
            if entry == "ra":
                yield Row("The same through `tagboard.fit`", seconds(lambda name=name: fit("ra", name).predict(), 1))
    yield new_nodes_row()
