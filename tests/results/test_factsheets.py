import json
import shutil

import pyarrow.parquet as pq
import pytest

from support.planted import common_neighbours, communities, scorer
from tagboard import evaluate
from tagboard.errors import TagboardError
from tagboard.measures import metrics, robustness
from tagboard.results.factsheets import read_result
from tagboard.tasks.truth import RankedPairs


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    out = tmp_path_factory.mktemp("sheets")
    evaluate(scorer(common_neighbours), communities(), runs=2, out=out, metrics=["mrr_edge", "auc"])
    return out / "notebook" / "communities"


@pytest.fixture
def path(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy") / "link.json"


def test_scores_are_the_means_of_the_outcomes(path):
    sheet = read_result(path).sheet
    table = pq.read_table(path.with_name(sheet.outcomes.file)).group_by("run").aggregate([("mrr_edge", "mean")])
    assert table.sort_by("run")["mrr_edge_mean"].to_pylist() == pytest.approx(sheet.scores["mrr_edge"].runs)


@pytest.mark.parametrize(
    "where",
    [
        "scores.mrr_edge.mean",
        "scores.auc.runs.1",
        "robustness.mcr",
        "fairness.gap",
        "cost.overhead_ratio",
        "consistency.gtce",
    ],
)
def test_an_edited_figure_is_refused(path, where):
    document = holder = json.loads(path.read_text())
    *steps, last = (int(step) if step.isdigit() else step for step in where.split("."))
    for step in steps:
        holder = holder[step]
    holder[last] += 0.001
    path.write_text(json.dumps(document))
    with pytest.raises(TagboardError, match=where):
        read_result(path)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:500], "not valid JSON"),
        (lambda text: "[]", "not a valid factsheet"),
        (lambda text: text.replace('"schema_version": 2', '"schema_version": 9'), "schema_version 9"),
        (lambda text: text.replace('"seed": 1', '"seed": 7'), "does not fit its outcomes"),
        (lambda text: text.replace('"sandboxed": false', '"sandboxed": true', 1), "sandboxed"),
        (lambda text: text.replace('"file": "link', '"file": "../link'), "outcomes.file"),
    ],
)
def test_a_damaged_factsheet_is_named(path, edit, message):
    path.write_text(edit(path.read_text()))
    with pytest.raises(TagboardError, match=message) as raised:
        read_result(path)
    assert str(path) in str(raised.value)


def test_other_outcomes_are_refused(path):
    outcomes = next(path.parent.glob("*.parquet"))
    outcomes.write_bytes(outcomes.read_bytes()[:-1])
    with pytest.raises(TagboardError, match="hash"):
        read_result(path)
    outcomes.unlink()
    with pytest.raises(TagboardError, match="lacks its outcomes"):
        read_result(path)


def test_a_changed_measure_leaves_a_factsheet_valid(path, monkeypatch):
    stated = read_result(path).sheet
    monkeypatch.setattr(robustness, "MCR_RATE", 0.8)
    with pytest.raises(TagboardError, match="robustness"):
        read_result(path)
    monkeypatch.setattr(robustness.MultiChannelRobustness, "version", 2)
    assert read_result(path).sheet == stated


def test_an_added_metric_leaves_a_factsheet_valid(path, monkeypatch):
    added = metrics.Metric("precision", RankedPairs, lambda *given: {})
    monkeypatch.setattr(metrics, "METRICS", (*metrics.METRICS, added))
    assert read_result(path).sheet.scores["precision"] is None
