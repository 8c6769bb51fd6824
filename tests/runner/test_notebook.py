import pytest

from support.planted import Untrained, common_neighbours, communities, write_entry
from tagboard import evaluate
from tagboard.results.factsheets import find_factsheets, read_result

QUICK = {"level": 1, "runs": 2, "metrics": "auc,hits@5"}


class Weighted(Untrained):
    def __init__(self, weight=1, edges=True):
        self.weight, self.edges = weight, edges

    def score(self, graph, pairs):
        return self.weight * self.edges * common_neighbours(graph, pairs)


@pytest.fixture(scope="module")
def dataset():
    return communities(nodes=200)


def test_set_gives_a_factsheet_for_each_combination_with_its_params(dataset):
    up, down = evaluate(Weighted, dataset, params={"edges": True}, set={"weight": [1, -1]}, **QUICK)
    assert (down.entry.name, down.entry.link.params) == ("notebook@weight=-1", {"edges": True, "weight": -1})
    assert up.scores["auc"].mean == pytest.approx(1 - down.scores["auc"].mean)
    assert up.scores["hits@5"].mean > 0 == down.scores["hits@5"].mean


def test_an_entry_is_scored_by_name_on_a_dataset_that_is_not_stored(dataset):
    assert evaluate("cn", dataset, **QUICK).scores == evaluate(Weighted, dataset, **QUICK).scores


def test_a_fusion_models_halves_are_scored_beside_it(dataset, tmp_path, monkeypatch):
    for name in ("gcn", "gat", "sbert"):  # quick stand-ins for the reference baselines
        write_entry(tmp_path / "submissions", name)
    monkeypatch.setattr("tagboard.schema.entries.bundled", lambda relative: tmp_path / relative)
    ablations = {"graph": {"params": {"weight": 2}}, "text": {"params": {"edges": False}}}
    evaluate(Weighted, dataset, modality="fusion", ablations=ablations, out=tmp_path / "out", **QUICK)
    sheets = {sheet.entry.name: sheet for sheet in (read_result(path).sheet for path in find_factsheets([tmp_path]))}
    assert set(sheets) == {"notebook", "notebook-graph-only", "notebook-text-only", "gcn", "gat", "sbert"}
    assert sheets["notebook-text-only"].scores["auc"].mean == 0.5
