import shutil
from dataclasses import replace

import pytest

from support.planted import communities, dataset_of
from tagboard.data import store
from tagboard.measures.measure import Wanted
from tagboard.measures.questions import Questions
from tagboard.measures.scope import Scope
from tagboard.schema.entries import find_entry
from tagboard.settings import find_setting
from tagboard.settings.benchmark import Benchmark, Source
from tagboard.tasks.features import compute_features
from tagboard.tasks.queries import TextGraph

SCOPE = Scope(3, frozenset({"mrr_edge"}))


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path))


def questions_of(dataset, task):
    benchmark = Benchmark(Source(dataset), find_setting(task, "standard"))
    return Questions.of(Wanted(benchmark, 0, SCOPE), find_entry("gcn").manifest)


def graph_of(questions, texts):
    features = compute_features(find_entry("gcn").manifest, questions.text_sets(), "cpu")
    return features.files(TextGraph(texts, questions.problem.load().graph.edges)).open()


def test_questions_are_prepared_once(monkeypatch):
    store.save(communities())
    first = questions_of("communities", "link")
    monkeypatch.setattr(store, "load", lambda name: pytest.fail("the dataset was loaded again"))
    assert questions_of("communities", "link") == first


@pytest.mark.parametrize("lost", ["texts", "words", "questions"])
def test_a_cleared_or_damaged_cache_is_rebuilt(tmp_path, lost):
    dataset = communities()
    before = questions_of(dataset, "node")
    expected = graph_of(before, before.prepared["consistency"].load().texts[0])
    texts, counts = list(expected.texts), expected.word_counts
    shutil.rmtree(tmp_path / "cache" / lost)
    for file in tmp_path.glob("cache/*/*/indices.npy"):
        file.write_bytes(file.read_bytes()[:200])
    after = questions_of(dataset, "node")
    graph = graph_of(after, after.prepared["consistency"].load().texts[0])
    assert list(graph.texts) == texts
    assert (graph.word_counts != counts).nnz == 0


def test_both_tasks_share_the_texts_of_the_largest_component():
    ring = dataset_of([(node, (node + 1) % 40) for node in range(40)] + [(50, 51)], range(60), label=["a", "b"] * 30)
    dataset = replace(ring, info=ring.info.model_copy(update={"largest_component": True}))
    link, node = (questions_of(dataset, task) for task in ("link", "node"))
    assert [each.problem.load().graph.num_nodes for each in (link, node)] == [40, 60]
    assert link.prepared["robustness"][1].load().sets == node.prepared["robustness"][1].load().sets[:1]
    graph = graph_of(node, node.problem.load().graph.texts)
    assert list(graph.texts) == list(dataset.texts)
    assert (graph.word_counts != dataset.graph.word_counts).nnz == 0
