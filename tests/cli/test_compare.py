import csv
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import tagboard
from support.results import result, save
from tagboard.errors import TagboardError


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Real results whose outcomes do not name their queries."""
    shutil.copytree(Path(__file__).parents[1] / "released/0.1.0", tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_outcomes_name_their_nodes_with_true_texts_and_classes(stored):
    data = tagboard.load("drawn")
    rows = tagboard.outcomes("overlap", "sbert", dataset="drawn", results="results").to_pylist()
    nodes = [list(data.ids).index(row["node"]) for row in rows]
    assert nodes == data.node_split().test.tolist()
    assert [(row["text"], row["label"]) for row in rows] == [
        (data.texts[node], data.class_names[data.labels[node]]) for node in nodes
    ]
    assert all(row["sbert:predicted"] == row["label"] for row in rows if row["sbert:accuracy"] == 1)


@pytest.mark.parametrize("name", ["drawn", "given"])
def test_links_have_the_same_rows_whether_or_not_the_outcomes_hold_ids(stored, cli, name):
    cli("run", "overlap", "-d", name, "--task", "link", "--runs", 2, "--level", 1, "--out", "again")
    then, now = (tagboard.outcomes("overlap", dataset=name, task="link", results=each) for each in ("results", "again"))
    assert then.to_pylist() == now.to_pylist()
    data = tagboard.load(name)
    edges = {frozenset(pair) for pair in np.array(data.ids)[data.edges].tolist()}
    assert all(frozenset((row["source"], row["target"])) in edges for row in now.to_pylist())


def test_compare_prints_the_difference_its_breakdown_and_the_disagreements(stored, cli):
    text = cli("compare", "joined", "gcn", "-d", "drawn", "--results", "results", "--out", "all.csv").stdout
    rows = list(csv.DictReader((stored / "all.csv").open(encoding="utf-8")))
    ours, theirs = (np.array([float(row[f"{name}:accuracy"]) for row in rows]) for name in ("joined", "gcn"))
    assert re.search(rf"all +{len(rows)} +{100 * ours.mean():.1f} +{100 * theirs.mean():.1f} .*\[", text)
    assert re.search(r"(?s)class +botany.*degree", text)
    lost = np.flatnonzero((theirs > 0.5) & (ours <= 0.5))
    assert f"gcn is right and joined wrong on {len(lost)} of {len(rows)} distinct queries" in text
    assert any(re.search(rf"{rows[place]['node']} .*{rows[place]['text'][:20]}", text) for place in lost)


def test_what_cannot_be_compared_is_an_error_that_names_the_cause(stored, cli):
    assert "Did you mean" in cli("compare", "joind", "gcn", "-d", "drawn", status=1).stderr
    with pytest.raises(TagboardError, match="Several boards fit: Link prediction on drawn; Node"):
        tagboard.outcomes("overlap", dataset="drawn", results="results")
    save([result("a", 0.9, dataset="drawn"), result("b", 0.5, dataset="drawn")], stored / "other")
    done = cli("compare", "a", "b", "-d", "drawn", "--results", "other", status=1)
    assert "Difference" in done.stdout
    assert "another version of drawn" in done.stderr
