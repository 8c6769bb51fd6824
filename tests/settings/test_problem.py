import numpy as np
import pytest

from support.planted import classifier, communities, dataset_of, scorer, topic_votes
from tagboard import evaluate
from tagboard.results.factsheets import find_factsheets, read_result
from tagboard.settings import find_setting


@pytest.mark.parametrize(
    ("task", "setting"), [("link", "standard"), ("link", "new-nodes"), ("node", "standard"), ("node", "5-shot")]
)
def test_a_sample_is_the_first_outcomes_of_the_whole(tmp_path, task, setting):
    model = scorer(lambda graph, pairs: graph.degrees[pairs].sum(1)) if task == "link" else classifier(topic_votes)
    for sample in (None, 7):
        evaluate(model, communities(nodes=300), task, setting=setting, sample=sample, level=1, runs=1, out=tmp_path)
    results = {result.sheet.sample: result for result in map(read_result, find_factsheets([tmp_path]))}
    whole, sampled = (results[sample].finished[0].outcomes for sample in (None, 7))
    assert results[7].path.name == f"{task}.{setting}.sample-7.json"
    assert {name: column.tolist() for name, column in sampled.items()} == {
        name: column[:7].tolist() for name, column in whole.items()
    }


def test_outcomes_name_their_queries_by_id(tmp_path):
    dataset = communities(nodes=300)
    evaluate(scorer(lambda graph, pairs: np.zeros(len(pairs))), dataset, level=1, runs=2, out=tmp_path)
    outcomes = read_result(tmp_path / "notebook/communities/link.json").finished[1].outcomes
    expected = np.array(dataset.ids)[dataset.link_split(1).test]
    assert np.column_stack([outcomes["source"], outcomes["target"]]).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("task", "setting", "digest"),
    [("link", "new-nodes", "55ce5965878b"), ("node", "new-nodes", "5dd40c4dd01d"), ("node", "5-shot", "7e4abac50859")],
)
def test_the_draws_are_frozen(task, setting, digest):
    """Whoever changes one raises the setting's version."""
    ring = [(node, (node * 7 + step) % 200) for node in range(200) for step in (1, 2, 3)]
    dataset = dataset_of(ring, label=["a", "b"] * 100)
    assert find_setting(task, setting).problem(dataset, 1, frozenset()).split.digest[:12] == digest
