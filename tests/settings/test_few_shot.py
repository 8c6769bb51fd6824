from dataclasses import replace

import numpy as np
import pytest

from support.planted import classifier, communities, dataset_of, topic_votes
from support.problems import bytes_before_fit, problem_of
from tagboard import TagboardError, evaluate
from tagboard.settings import few_shot

SIZES = {"large": 101, "medium": 14, "pair": 2, "single": 1}


@pytest.fixture(scope="module")
def uneven():
    labels = [name for name, size in SIZES.items() for _ in range(size)] + [""] * 10
    return dataset_of([(node, node + 1) for node in range(len(labels) - 1)], label=labels)


def counts(labelled):
    return np.bincount(labelled.labels, minlength=4).tolist()


def test_half_of_each_class_is_tested_and_training_is_filled_first(uneven):
    problem = problem_of(uneven, "node", "5-shot")
    train, valid = problem.supervision
    assert np.bincount(problem.test.truth.labels, minlength=4).tolist() == [50, 7, 1, 0]
    assert (counts(train), counts(valid)) == ([5, 5, 1, 1], [5, 2, 0, 0])
    assert len({*train.nodes, *valid.nodes, *problem.test.batch.queries}) == 12 + 7 + 58
    assert problem.split.labels_per_class == {"large": 5, "medium": 5, "pair": 1, "single": 1}
    assert problem.split.unfilled_classes == ["pair", "single"]
    assert problem.test.batch.known is train


def test_no_class_vanishes_from_one_shot(uneven):
    for run in range(5):
        assert counts(problem_of(uneven, "node", "1-shot", run).supervision[0]) == [1] * 4


def test_the_test_set_is_one_and_larger_training_sets_contain_smaller_ones(uneven):
    problems = {(k, run): problem_of(uneven, "node", f"{k}-shot", run) for k in (0, 2, 20) for run in (0, 1)}
    trained = {key: set(problem.supervision[0].nodes) for key, problem in problems.items()}
    assert len({tuple(problem.about["node"]) for problem in problems.values()}) == 1
    assert set() == trained[0, 0] < trained[2, 0] < trained[20, 0] != trained[20, 1] > trained[2, 1]


def test_the_test_set_is_cut_and_what_is_cut_is_not_trained_on(uneven, monkeypatch):
    whole = problem_of(uneven, "node", "20-shot")
    monkeypatch.setattr(few_shot, "MAX_TEST", 9)
    cut = problem_of(uneven, "node", "20-shot")
    assert cut.about["node"].tolist() == whole.about["node"][:9].tolist()
    assert cut.supervision[0].nodes.tolist() == whole.supervision[0].nodes.tolist()


@pytest.mark.parametrize("setting", ["standard", "5-shot", "zero-shot"])
def test_a_test_nodes_label_changes_nothing_that_fit_gets(setting):
    dataset = communities(nodes=150, split=["train", "train", "valid", "test", "test"] * 30)
    is_test = dataset.node_parts == 2
    assert sorted(problem_of(dataset, "node", setting).subjects[:, 0]) == np.flatnonzero(is_test).tolist()
    relabelled = replace(dataset, labels=np.where(is_test, 0, dataset.labels))
    assert bytes_before_fit(relabelled, "node", setting) == bytes_before_fit(dataset, "node", setting)


def test_zero_shot_shows_names_and_no_node(uneven):
    problem = problem_of(uneven, "node", "zero-shot")
    for given in (*problem.supervision, problem.test.batch.known):
        assert (len(given.nodes), len(given.labels), given.class_names) == (0, 0, list(SIZES))
    sheet = evaluate(classifier(topic_votes), communities(nodes=150), setting="zero-shot", zero_shot=True, runs=2)
    assert (sheet.scores["accuracy"].mean, sheet.scores["accuracy"].validation) == (1, None)


@pytest.mark.parametrize(
    ("setting", "options", "message"),
    [
        ("76-shot", {}, "No class of .* has 76 labelled nodes outside the test set; the most is 38"),
        ("zero-shot", {"zero_shot": True}, "named by numbers"),
        ("zero-shot", {}, "`zero_shot = true`"),
        ("5-shot", {"task": "link"}, "link task has no setting"),
        ("five-shot", {}, "Unknown setting"),
    ],
)
def test_a_setting_that_does_not_apply_says_why(setting, options, message):
    with pytest.raises(TagboardError, match=message):
        evaluate(classifier(topic_votes), communities(nodes=150, label=["1", "2"] * 75), setting=setting, **options)
