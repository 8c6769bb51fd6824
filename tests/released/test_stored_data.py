"""What users stored with a release opens, whole, in every later one. Each folder here was written by that release."""

import json
import shutil
from pathlib import Path

import pytest

import tagboard


@pytest.fixture
def release():
    return "0.1.0"


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name(release), tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    return tmp_path


def assert_holds(now, then, where="report"):
    """A later release may add keys to a report."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for place, both in enumerate(zip(now, then, strict=True)):
            assert_holds(*both, f"{where}.{place}")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), where


@pytest.mark.parametrize(("name", "edges"), [("drawn", 524), ("given", 533)])
def test_a_dataset_opens_with_its_digest_and_splits(stored, name, edges):
    dataset = tagboard.load(name)
    assert (dataset.num_nodes, len(dataset.edges), dataset.class_names) == (240, edges, ["algebra", "botany", "cooking"])
    link, node = (json.loads((stored / f"results/overlap/{name}/{task}.json").read_text()) for task in ("link", "node"))
    assert dataset.digest == link["dataset"]["digest"]
    assert [dataset.link_split(run).digest for run in (0, 1)] == [run["split_digest"] for run in link["runs"]]
    assert dataset.node_split().digest == node["split"]["digest"]


def test_entries_and_factsheets_validate(stored, cli):
    assert "6 files are valid" in cli("validate", "submissions", "results/overlap").stdout
    assert "3 files are valid" in cli("validate", *stored.glob("results/joined*")).stdout


def test_the_report_is_the_same(stored, cli):
    report = json.loads(cli("report", "results", "--format", "json").stdout)
    then = json.loads((stored / "report.json").read_text())
    # The verdict is now read from this interval, so its upper bound allows for the number of baselines.
    now_gain, then_gain = (each["boards"][2]["rows"][6]["fusion"]["intervals"]["ssp"] for each in (report, then))
    assert now_gain.pop() > then_gain.pop()
    assert_holds(report, then)


@pytest.mark.parametrize("release", ["0.2.0"])
def test_results_of_other_settings_validate_and_give_the_same_report(stored, cli):
    assert "5 files are valid" in cli("validate", "results").stdout
    report = json.loads(cli("report", "results", "--format", "json").stdout)
    then = json.loads((stored / "report.json").read_text())
    for board in then["boards"]:
        del board["rows"][0]["marks"]  # a later release may mark it "older code"
    assert_holds(report, then)


@pytest.mark.parametrize(
    ("release", "asked"),
    [
        ("0.1.0", "-d drawn -d given"),
        ("0.2.0", "-d dated --setting standard --setting new-nodes --setting 5-shot"),
    ],
)
def test_the_entry_still_gets_its_scores(stored, asked, cli):
    cli("run", "overlap", *asked.split(), "--runs", 2, "--level", 1, "--out", "again")
    for path in (stored / "results").glob("overlap/*/*.json"):
        now = json.loads((stored / "again" / path.relative_to(stored / "results")).read_text())
        assert_holds(now["scores"], json.loads(path.read_text())["scores"])
