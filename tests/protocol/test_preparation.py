import shutil
from dataclasses import replace

import pytest

from support.planted import communities, dataset_of
from tagboard.data import store
from tagboard.protocol.features import compute_features
from tagboard.protocol.preparation import Preparation
from tagboard.protocol.scope import Scope
from tagboard.schema.entries import find_entry

SCOPE = Scope(3, frozenset({"mrr_edge"}))


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path))


def graph_of(questions, texts):
    features = compute_features(find_entry("gcn").manifest, questions.text_sets(), "cpu")
    return features.graph(texts, questions.arrays["edges"]).open()


def test_questions_are_prepared_once(monkeypatch):
    store.save(communities())
    first = Preparation("communities", "link").questions(0, SCOPE, inductive=True)
    monkeypatch.setattr(store, "load", lambda name: pytest.fail("the dataset was loaded again"))
    assert Preparation("communities", "link").questions(0, SCOPE, inductive=True) == first


@pytest.mark.parametrize("lost", ["texts", "words", "questions"])
def test_a_cleared_or_damaged_cache_is_rebuilt(tmp_path, lost):
    dataset = communities()
    before = Preparation(dataset, "node").questions(0, SCOPE, inductive=True)
    expected = graph_of(before, before.occluded[0])
    texts, counts = list(expected.texts), expected.word_counts
    shutil.rmtree(tmp_path / "cache" / lost)
    for file in tmp_path.glob("cache/*/*/indices.npy"):
        file.write_bytes(file.read_bytes()[:200])
    after = Preparation(dataset, "node").questions(0, SCOPE, inductive=True)
    graph = graph_of(after, after.occluded[0])
    assert list(graph.texts) == texts
    assert (graph.word_counts != counts).nnz == 0


def test_both_tasks_share_the_texts_of_the_largest_component():
    ring = dataset_of([(node, (node + 1) % 40) for node in range(40)] + [(50, 51)], range(60), label=["a", "b"] * 30)
    dataset = replace(ring, info=ring.info.model_copy(update={"largest_component": True}))
    link, node = (Preparation(dataset, task).questions(0, SCOPE, inductive=True) for task in ("link", "node"))
    assert (link.dataset.nodes, node.dataset.nodes) == (40, 60)
    assert link.masked[0.5].sets == node.masked[0.5].sets[:1]
    graph = graph_of(node, node.texts)
    assert list(graph.texts) == list(dataset.texts)
    assert (graph.word_counts != dataset.graph.word_counts).nnz == 0
