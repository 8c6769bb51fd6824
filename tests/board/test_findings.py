from dataclasses import replace

import pytest

from support.results import baselines, result
from tagboard.board.conclusions import plain_sentences
from tagboard.board.findings import findings
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.report import report


def field(skill, **settings):
    return [result("hybrid", skill, modality="fusion", seconds=0.1, **settings), *baselines(**settings)]


def said(results):
    (finding,) = findings(Leaderboard(results))
    return " ".join(plain_sentences(finding))


@pytest.mark.parametrize(
    ("skill", "best", "answer"),
    [
        (0.85, "hybrid is best", "A language model helps here: hybrid scores +1"),
        (0.7, "is not clearly above", "It is unclear whether"),
        (0.6, "gat is best", "A language model is not worth it here: hybrid scores -"),
    ],
)
def test_the_sentences_say_what_is_best_whether_a_language_model_helps_and_the_cost(skill, best, answer):
    text = said(field(skill))
    assert best in text
    assert answer in text
    assert "against gat, the best without one" in text
    assert "hybrid takes 2 min and gat 3 s. With the texts encoded, hybrid takes 30 s." in text


def test_a_language_model_must_beat_every_entry_without_one_and_not_only_its_baselines():
    assert "not worth it here" in said([*field(0.8), result("plain", 0.95, modality="structure")])


def test_what_the_results_cannot_tell_is_said():
    assert "One run cannot tell whether" in said(field(0.9, runs=1))
    assert "No entry here uses a language model" in said(baselines()[:2])
    assert "sbert is the only entry" in said(baselines()[2:])


def test_a_suite_speaks_for_its_boards_and_other_boards_for_themselves():
    results = [each for dataset in ("cora", "citeseer", "mine") for each in field(0.85, dataset=dataset)]
    suite, own = findings(Leaderboard(results))
    assert (suite.suite.name, own.boards[0].label) == ("core", "mine")
    assert suite.language_model.per_dataset == ["gain", "gain"]
    assert (suite.edges.rival.name, suite.edges.value) == ("sbert", pytest.approx(0.3, abs=0.04))


def test_the_page_says_which_test_nodes_are_younger_than_minilm():
    minilm = {"text": {"model": "sentence-transformers/all-MiniLM-L6-v2"}}
    cuts = {"late": "2024-03-01", "early": "2019-01-01", "counted": "30000"}
    results = [
        result("sbert", modality="text", encoders=minilm, dataset=name, setting="new-nodes", split={"cut": cut})
        for name, cut in cuts.items()
    ]
    assert "every test node of late (from 2024-03-01) is younger" in report(Leaderboard(results), "findings")


def test_the_page_says_when_times_are_of_different_precisions():
    results = field(0.85)
    assert "Times are rough" not in report(Leaderboard(results), "findings")
    gcn = results[1]
    runs = [run.model_copy(update={"training_precision": "bfloat16"}) for run in gcn.sheet.runs]
    results[1] = replace(gcn, sheet=gcn.sheet.model_copy(update={"runs": runs}))
    assert "1 of the results were computed in bfloat16, and 2 in float32" in report(Leaderboard(results), "findings")


def test_the_page_follows_the_results_and_tells_the_papers_graphs_from_others():
    page = report(Leaderboard([*field(0.85, dataset="cora"), *field(0.55, dataset="mine")]), "findings")
    assert "These results cover 2 graphs (cora, mine) in the setting standard." in page
    assert "clearly helps in node classification on cora (+" in page
    assert "without a language model is clearly better in node classification on mine." in page
    assert "| Fusion adds accuracy | hybrid's verdict | holds on cora | fails on mine |" in page
    assert "| Fusion transfers better | hybrid's ΔCMT | not tested | not tested |" in page
    assert "TAG4LP" not in page
