import json
import shutil
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from support.github import commit
from support.planted import write_entry
from tagboard.cli.ci import command
from tagboard.data.catalog import CATALOG, SUITES
from tagboard.errors import TagboardError
from tagboard.results.standing import forget_entries
from tagboard.schema.entries import find_entry
from tagboard.settings import find_setting
from tagboard.submission.ci.backlog import Selection, backlog
from tagboard.submission.ci.scoring import Outcome, within

pytestmark = pytest.mark.usefixtures("board")
SHELF = Path("submissions")
ENCODER = f'[encoders.text]\nmodel = "a/b"\nrevision = "{"0" * 40}"\n'


def planned(*arguments):
    """The matrix as (dataset, task, entry), the number of jobs, and the summary."""
    forget_entries()
    output, summary = Path("../output"), Path("../summary")
    for file in (output, summary):
        file.write_text("")
    done = CliRunner().invoke(command, ["matrix", *arguments], env={"GITHUB_OUTPUT": str(output)})
    assert done.exit_code == 0, done.exception
    jobs = json.loads(output.read_text().removeprefix("jobs="))
    cells = [(job["dataset"], job["task"], name) for job in jobs for name in job["entries"].split()]
    return sorted(cells), len(jobs), summary.read_text().replace("\\", "")


def due(name="mine", **part):
    forget_entries()
    return [(each.setting.task.name, each.setting.name) for each in backlog(Selection(entries=[name], **part)).due]


def test_only_what_a_push_changed_or_a_maintainer_names_is_due():
    write_entry(SHELF, "gone")
    before = commit(".")
    write_entry(SHELF, "new", tasks=["link"])
    shutil.rmtree(SHELF / "gone")
    after = commit(".")
    assert planned("--since", before)[0] == sorted((dataset, "link", "new") for dataset in SUITES["board"])
    assert planned("--since", after, "--entries", "")[0] == []
    named = planned("--since", "", "--entries", "mine", "--suite", "core", "--task", "node")[0]
    assert named == [("citeseer", "node", "mine"), ("cora", "node", "mine")]


def test_a_new_board_is_idle():
    assert planned("--since", "0" * 40, "--entries", "")[0] == []
    SHELF.rename("elsewhere")
    before_any_entry = commit(".")
    Path("elsewhere").rename(SHELF)
    commit(".")
    assert planned("--since", before_any_entry, "--entries", "")[0] == []


def test_complete_is_five_runs_at_level_three_for_standard_nodes_and_one_elsewhere(scored):
    assert len(due(dataset="citeseer")) == 6  # it cannot serve zero-shot
    scored(task="link", level=1)
    scored(setting="5-shot", level=1)
    scored(setting="20-shot", level=3, runs=4)
    scored(level=2)
    lacking = {("link", "new-nodes"), ("node", "standard"), ("node", "new-nodes"), ("node", "20-shot")}
    assert set(due(dataset="citeseer")) == lacking
    scored(level=3)
    manifest = SHELF / "mine/submission.toml"
    manifest.write_text(manifest.read_text().replace("A test entry", "A mended entry"))
    assert set(due(dataset="citeseer")) == lacking - {("node", "standard")}
    with (SHELF / "mine/model.py").open("a") as code:
        code.write("CHANGED = True\n")
    assert len(due(dataset="citeseer")) == 6


def test_a_matrix_has_all_that_can_run_once_within_githubs_limit_and_says_what_cannot():
    names = ["mine", *(write_entry(SHELF, f"e{number}").name for number in range(40))]
    write_entry(SHELF, "large", top="needs_gpu = true")
    write_entry(SHELF, "old", top='requires = ["numpy==1.0"]')
    write_entry(SHELF, "remote", modality="text", top='[language_models.x]\nmodel = "large"\nendpoint = "lab"')
    cells, jobs, summary = planned("--suite", "tag4lp")
    reachable = [name for name in SUITES["tag4lp"] if not name.startswith("pwc")]
    assert cells == sorted((each, task, name) for each in reachable for task in CATALOG[each].tasks for name in names)
    assert jobs <= 256
    for words in ("pwc-small: its files have no address", "pwc-medium", "large: it needs a GPU", "old: Could not"):
        assert words in summary
    assert "remote: it prompts an endpoint" in summary


def test_coras_job_transfers_only_to_what_can_be_had():
    selection, entry = Selection("tag4lp"), find_entry("mine")
    targets = selection.targets(entry, "cora", find_setting("link", "standard"))
    assert targets == ["pubmed", "arxiv-2023", "history", "photo", "ogbn-arxiv"]
    assert "the transfer to citationv8" in backlog(selection).left_out


def test_a_mirror_brings_a_dataset_without_an_address_in(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path))
    (tmp_path / "pwc-small").mkdir()
    for file in CATALOG["pwc-small"].files:
        (tmp_path / "pwc-small" / file.name).touch()
    assert list(Selection("tag4lp").out_of_reach) == ["pwc-medium"]


def test_a_named_half_is_scored_with_its_whole_and_its_withdrawal_stops_no_other_entry():
    halves = '[ablations]\ngraph = "mine"\ntext = { params = { use_graph = false } }\n'
    write_entry(SHELF, "whole", modality="fusion", tasks=["node"], top=halves + ENCODER)
    cells = planned("--suite", "core", "--entries", "whole")[0]
    assert cells == [(dataset, "node", name) for dataset in ("citeseer", "cora") for name in ("mine", "whole")]
    shutil.rmtree(SHELF / "mine")
    write_entry(SHELF, "other")
    cells, _, summary = planned("--suite", "core")
    assert {name for *_, name in cells} == {"other"}
    assert "ablations.graph: No entry 'mine'" in summary


def test_an_unknown_name_is_refused():
    with pytest.raises(TagboardError, match=r"no submissions/mien. Did you mean"):
        backlog(Selection(entries=["mien"]))


def test_a_job_stops_in_time_to_keep_its_results():
    outcome = Outcome()
    with within(0.001, outcome):
        time.sleep(60)
    assert "minutes are over" in outcome.failures["the job"]
