"""Entries that read the batch are refused, and noise is not mistaken for that."""

import numpy as np
import pytest

from support.planted import common_neighbours, communities, scorer, write_entry
from tagboard import evaluate
from tagboard.data import store
from tagboard.errors import EntryError
from tagboard.results.factsheets import read_result
from tagboard.submission.conformance import check_entry

QUICK = {"level": 1, "runs": 1, "metrics": "mrr_edge"}
ENTRY = """
import numpy as np


class Model:
    counts = np.zeros(0)

    def fit(self, graph, valid, context):
        self.unseeded = np.random.default_rng()

    def score(self, graph, pairs):
        shared = (graph.adjacency[pairs[:, 0]] * graph.adjacency[pairs[:, 1]]).sum(axis=1).astype(float)
        counts = np.bincount(pairs.ravel(), minlength=graph.num_nodes)
        if len(self.counts) != len(counts) or counts.sum() > self.counts.sum():
            self.counts = counts * (len(pairs) > 9000)
        now, remembered = counts[pairs].min(axis=1), self.counts[pairs].min(axis=1)
        return shared + {bonus}
"""
FORGETFUL = {"ties": "1e-7 * now", "spread": "0.5 * (now > 245) + 1e5 * (shared > 1)"}
REMEMBERING = "0.5 * (remembered > 245)"
NOISY = {
    "sampling": "self.unseeded.normal(0, 2, len(pairs))",
    "rare flips": "3 * (self.unseeded.random(len(pairs)) < 0.004)",
    "a lucky call": "self.unseeded.random() * 3 * self.unseeded.random(len(pairs))",
}


@pytest.fixture(scope="module")
def dataset(home):
    store.save(found := communities("audited", nodes=1500), force=True)
    return found


def model(bonus):
    exec(ENTRY.format(bonus=bonus), names := {})
    return names["Model"]


def entry(folder, bonus):
    return str(write_entry(folder, code=ENTRY.format(bonus=bonus), modality="structure", tasks=["link"]))


@pytest.mark.parametrize("bonus", FORGETFUL.values(), ids=FORGETFUL)
@pytest.mark.parametrize("options", [{}, {"metrics": "mrr_hard"}], ids=["edge", "hard"])
def test_every_run_refuses_an_entry_that_reads_the_batch(dataset, bonus, options):
    with pytest.raises(EntryError, match="holds no hint"):
        evaluate(model(bonus), dataset, **QUICK | options)


@pytest.mark.parametrize("bonus", [*FORGETFUL.values(), REMEMBERING], ids=[*FORGETFUL, "memory"])
def test_check_refuses_one_that_remembers_too(tmp_path, bonus):
    assert "batch-hints" in [each.check for each in check_entry(entry(tmp_path, bonus)) if each.outcome == "failed"]


def test_a_result_to_be_published_gets_a_twin(cli, tmp_path, dataset):
    run = ("-d", "audited", "--level", 1, "--runs", 2, "--metrics", "mrr_edge", "--out", "leaderboard/results")
    assert "holds no hint" in cli("run", entry(tmp_path, REMEMBERING), *run, status=1).stderr
    cli("run", entry(tmp_path, "0"), *run)
    runs = read_result(tmp_path / "leaderboard/results/mine/audited/link.json").sheet.runs
    assert sorted(run.audited for run in runs) == [False, True]


@pytest.mark.parametrize("bonus", NOISY.values(), ids=NOISY)
def test_noise_fails_nothing(dataset, tmp_path, bonus):
    evaluate(model(bonus), dataset, **QUICK | {"runs": 3})
    assert [each.detail for each in check_entry(entry(tmp_path, bonus)) if each.outcome != "passed"] == []


def test_the_audits_change_no_score_of_a_model_that_samples(dataset, monkeypatch):
    noisy = scorer(lambda graph, pairs: common_neighbours(graph, pairs) + np.random.random(len(pairs)))
    audited = evaluate(noisy, dataset, **QUICK | {"level": 2})
    for name in ("check_hints", "check_repeats"):
        monkeypatch.setattr(f"tagboard.measures.audit.{name}", lambda *given: None)
    plain = evaluate(noisy, dataset, **QUICK | {"level": 2})
    assert (audited.scores, audited.robustness) == (plain.scores, plain.robustness)


def test_complex_scores_are_refused(dataset):
    with pytest.raises(EntryError, match="complex numbers"):
        evaluate(scorer(lambda graph, pairs: common_neighbours(graph, pairs) + 0j), dataset, **QUICK)
