import time

import pytest

from support.github import commit, git
from support.planted import write_entry
from tagboard.data.catalog import SUITES
from tagboard.errors import TagboardError
from tagboard.submission.ci.backlog import Selection, matrix
from tagboard.submission.ci.scoring import Outcome, within


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git(tmp_path, "init")
    for number in range(40):
        write_entry(tmp_path / "submissions", f"e{number}", top="needs_gpu = true" * (number == 0))
    commit(tmp_path)


def test_a_matrix_covers_every_entry_and_dataset_once_within_githubs_limit():
    jobs = matrix(Selection("tag4lp"))
    cells = [(job["dataset"], name) for job in jobs for name in job["entries"].split()]
    assert len(jobs) <= 256
    assert sorted(cells) == sorted((dataset, f"e{number}") for dataset in SUITES["tag4lp"] for number in range(1, 40))


def test_the_entry_changed_last_is_scored_first(tmp_path):
    (tmp_path / "submissions/e7/model.py").write_text("")
    commit(tmp_path)
    assert Selection().names()[0] == "e7"


def test_an_unknown_name_is_refused():
    with pytest.raises(TagboardError, match=r"no submissions/e77. Did you mean"):
        matrix(Selection(entries=["e77"]))


def test_a_job_stops_in_time_to_keep_its_results():
    outcome = Outcome()
    with within(0.001, outcome):
        time.sleep(60)
    assert "minutes are over" in outcome.failures["the job"]
