"""The whole factsheet against a plain script, link metrics against OGB, and what each command costs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from timing import Row, seconds, tagboard

from tagboard import Dataset, evaluate, load
from tagboard.measures.metrics import find_metric
from tagboard.metrics.ranking import list_reciprocal_ranks
from tagboard.models import ResourceAllocation
from tagboard.paths import cache_dir
from tagboard.tasks.truth import Neighbours

# Nothing was tuned on either.
SMALL, LARGE = "scipy-api", "arxiv-titles"


@contextmanager
def new_home() -> Iterator[Path]:
    """An empty store, cache and working folder. Downloaded models are kept: the network is not what is timed."""
    models = cache_dir("models")
    with tempfile.TemporaryDirectory() as name, chdir(name), patch.dict(os.environ, TAGBOARD_HOME=f"{name}/home"):
        cache_dir().mkdir(parents=True)
        if models.exists():
            cache_dir("models").symlink_to(models)
        yield Path(name)


def once(*arguments: object) -> float:
    return seconds(partial(tagboard, *arguments), 1)


def whole_factsheet() -> Row:
    from sklearn.feature_extraction.text import CountVectorizer

    cora = load("cora")
    words = CountVectorizer(max_features=1433, binary=True, stop_words="english").fit_transform(cora.texts)
    with new_home() as folder:
        split = {part: getattr(cora.node_split(), part) for part in ("train", "valid", "test")}
        np.savez(
            "cora.npz", x=words.toarray().astype(np.float32), edge_index=cora.graph.edge_index, y=cora.labels, **split
        )
        script = [sys.executable, str(Path(__file__).with_name("plain_gcn.py")), "cora.npz"]
        printed = []
        peer = seconds(lambda: printed.append(subprocess.check_output(script)), 1)
        # Without --force, the published result would be reused.
        ours = once("run", "gcn", "-d", "cora", "--task", "node", "--transfer-to", "citeseer", "--force")
        accuracy = json.loads((folder / "results/gcn/cora/node.json").read_text())["scores"]["accuracy"]["mean"]
    note = f"accuracy {accuracy:.3f} against {float(printed[0]):.3f}"
    work = "All seven measures for `gcn`, Cora nodes, five runs, from an empty cache"
    return Row(work, ours, "PyG, accuracy alone", peer, 4, note)


def link_metrics() -> Row:
    sys.modules["outdated"] = None  # else importing ogb asks the network for its newest version
    import torch
    from ogb.linkproppred import Evaluator

    scores = np.random.default_rng(0).random((1000, 501), np.float32)
    positives, negatives = scores[:, 0].copy(), scores[:, 1:].copy()
    given = {"y_pred_pos": torch.from_numpy(positives), "y_pred_neg": torch.from_numpy(negatives)}
    peer, ours = partial(Evaluator("ogbl-citation2").eval, given), partial(list_reciprocal_ranks, positives, negatives)
    np.testing.assert_allclose(ours(), peer()["mrr_list"], rtol=1e-6)
    return Row(
        "Link metrics, 1,000 × 500 scores", seconds(ours, 200), "OGB's Evaluator", seconds(peer, 200), 2, "equal"
    )


def new_node_metrics() -> Row:
    import torch
    from torchmetrics import MetricCollection
    from torchmetrics.retrieval import RetrievalMRR, RetrievalRecall

    queries, candidates, random = 150, 13_000, np.random.default_rng(0)
    # One true neighbour each, where the two libraries' definitions agree.
    is_edge = (np.arange(candidates) == random.integers(candidates, size=(queries, 1))).ravel()
    scores = random.random(len(is_edge)) ** np.where(is_edge, 0.002, 1)
    truth = Neighbours(np.arange(queries + 1) * candidates, is_edge)
    given = (torch.from_numpy(scores), torch.from_numpy(is_edge), torch.arange(queries).repeat_interleave(candidates))

    def ours() -> list[float]:
        return [find_metric(name).score(truth, scores) for name in ("mrr", "recall@10")]

    def peer() -> list[float]:
        metrics = MetricCollection([RetrievalMRR(), RetrievalRecall(top_k=10)])
        metrics.update(*given)
        return [float(value) for value in metrics.compute().values()]

    np.testing.assert_allclose(ours(), peer(), rtol=1e-3)
    return Row(
        "`new-nodes` metrics, 150 × 13,000 scores", seconds(ours, 20), "torchmetrics", seconds(peer), 10, "equal"
    )


def commands() -> Iterator[Row]:
    yield Row("`--help`", seconds(partial(tagboard, "--help")), goal=0.3)
    with new_home():
        yield Row("`demo`, from an empty cache", once("demo"), goal=90)
        yield Row("`demo` again, with nothing to do", once("demo"))
        yield Row("`new`", once("new", "trial"))
        yield Row("`check` of the new entry", once("check", "trial"), goal=30)
        yield Row("`check hybrid`", once("check", "hybrid"), goal=30)
        yield Row(f"`tune gcn` on {SMALL}, nodes", once("tune", "gcn", "-d", SMALL, "--task", "node"))
        yield Row("`data list`", once("data", "list"))
        yield Row("`cache`", once("cache"))


def on_dataset(name: str) -> Iterator[Row]:
    with new_home():
        scoring = ("run", "ra", "-d", name, "--runs", 1, "--metrics", "mrr_edge,auc")
        yield Row(f"`data stats {name}`, converting it first", once("data", "stats", name))
        yield Row(f"`data export {name}`", once("data", "export", name, "--out", "exported"))
        yield Row(f"`run ra -d {name}`, one run at level 3 without `mrr_hard`", once(*scoring))
        yield Row("The same again, with nothing to do", once(*scoring), goal=2)
        shutil.rmtree("results")
        yield Row("The same, with the questions prepared", once(*scoring))
        in_process = partial(
            evaluate, ResourceAllocation, name, runs=1, metrics=["mrr_edge", "auc"], modality="structure"
        )
        yield Row("The same through `tagboard.evaluate`", seconds(in_process, 1))
        yield Row(f'`tagboard.load("{name}")`', seconds(partial(load, name), 3))


def hard_lists(dataset: Dataset) -> object:
    return dataset.link_split(0).hard_lists


def rows() -> Iterator[Row]:
    yield whole_factsheet()
    yield link_metrics()
    yield new_node_metrics()
    yield from commands()
    yield Row("One split's negatives for `mrr_hard` on `mdn`", seconds(partial(hard_lists, load("mdn")), 1))
    yield from on_dataset(SMALL)
    yield from on_dataset(LARGE)
