"""From a new entry to the site, in a temporary repository, with the commands read from the workflow files."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import program
from support.github import REPOSITORY, commit, git, github_api
from support.planted import write_entry
from tagboard.paths import PACKAGE

WORKFLOWS = PACKAGE.parents[1] / ".github/workflows"
# Appended to the repository's copy of the catalog: datasets that are in the mirror, and not locked yet.
CATALOG = """
import json
from tagboard.data.sources import Source
from tagboard.schema.dataset import DatasetInfo

def _read(path):
    return json.loads(path.read_text())

SUITES |= {"core": ("toy",), "open": ("second",), "board": ("toy", "second")}
for _name in SUITES["board"]:
    CATALOG[_name] = CatalogEntry(DatasetInfo(name=_name), _read, (Source("graph.json", None),))
"""
ON_PUSH = {
    "inputs.suite || 'board'": "board",
    "inputs.task || 'both'": "both",
    "inputs.entries": "",
    "secrets.HF_TOKEN": "",
    "github.token": "token",
    "strategy.job-index": "preview",
}


def toy_graph(nodes):
    texts = [f"topic{node % 3} word{node % 7} word{node % 11}" for node in range(nodes)]
    edges = [(str(node), str((node + step) % nodes)) for node in range(nodes) for step in (3, 6)]
    sources, targets = zip(*edges, strict=True)
    columns = {"id": list(map(str, range(nodes))), "text": texts, "label": [text[:6] for text in texts]}
    return [columns, {"source": sources, "target": targets}]


class Actions:
    """Runs a job's `tagboard` steps in a clean checkout, and plays the part of the artifact actions."""

    def __init__(self, root):
        self.root, self.origin, self.runner, self.fork = root, root / "origin", root / "runner", root / "fork"
        package = self.runner / "harness/tagboard"
        shutil.copytree(PACKAGE, package)
        with (package / "data/catalog/__init__.py").open("a") as catalog:
            catalog.write(CATALOG)
        with (package / "runner/plan.py").open("a") as plan:
            plan.write('TRANSFER_SOURCE = "toy"\n')
        shutil.copy(PACKAGE.parents[1] / ".gitignore", self.runner)
        shutil.copytree(PACKAGE.parents[1] / "docs", self.runner / "docs")
        write_entry(self.runner / "submissions", "unscored")
        for name, nodes in (("toy", 75), ("second", 60)):
            (root / "mirror" / name).mkdir(parents=True)
            (root / "mirror" / name / "graph.json").write_text(json.dumps(toy_graph(nodes)))
        (root / "artifacts").mkdir()
        git(root, "init", "--bare", "--initial-branch", "main", self.origin)
        git(self.runner, "init", "--initial-branch", "main")
        git(self.runner, "remote", "add", "origin", self.origin)
        commit(self.runner)
        git(self.runner, "push", "origin", "main")
        git(root, "clone", self.origin, self.fork)

    def job(self, workflow, name, given=None, *, merging=None, status=0, variables=None):
        """Returns the job's summary. `given` has the values of the workflow's expressions."""
        git(self.runner, "fetch", "origin")
        git(self.runner, "checkout", "--force", "-B", "main", "origin/main")
        git(self.runner, "clean", "-dxf", "--exclude", "__pycache__")
        if merging:
            git(self.runner, "fetch", self.fork, merging)
            git(self.runner, "merge", "--no-ff", "--message", "Merge", "FETCH_HEAD")
        for file in ("summary", "output"):
            (self.root / file).write_text("")
        document = yaml.safe_load((WORKFLOWS / workflow).read_text())
        self.log, last_status, job = "", None, document["jobs"][name]
        values = ON_PUSH | (given or {})
        for step in job["steps"]:
            if "run" in step:
                assert not last_status, self.log
                declared = document.get("env", {}) | job.get("env", {}) | step.get("env", {})
                last_status = self._run(
                    step["run"], {key: values[text[3:-2].strip()] for key, text in declared.items()} | (variables or {})
                )
            elif "/upload-artifact@" in step["uses"] and (folder := self.runner / step["with"]["path"]).exists():
                folder.rename(self.root / "artifacts" / str(values["strategy.job-index"]))
        assert last_status == status, self.log
        return (self.root / "summary").read_text()

    def _run(self, script, variables):
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(self.runner / "harness"),
            "TAGBOARD_MIRROR": str(self.root / "mirror"),
            "RUNNER_TEMP": str(self.root),
            "GITHUB_SERVER_URL": "https://github.com",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "1",
            "GITHUB_STEP_SUMMARY": str(self.root / "summary"),
            "GITHUB_OUTPUT": str(self.root / "output"),
        }
        command = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=self.runner, env=environment | variables, capture_output=True, text=True)
        self.log += done.stdout + done.stderr
        return done.returncode

    def preview(self, author, status=0):
        given = {
            "github.event.pull_request.user.login": author,
            "github.event.pull_request.head.repo.full_name == github.repository": "false",
        }
        return self.job("preview.yml", "preview", given, merging="entry", status=status)

    def output(self, name):
        return re.search(f"^{name}=(.*)", (self.root / "output").read_text(), re.MULTILINE)[1]

    def plan(self, before):
        self.job("score.yml", "plan", {"github.event.before": before})
        return json.loads(self.output("jobs"))

    def score(self, index, job, status=0):
        given = {f"matrix.{key}": value for key, value in job.items()} | {"strategy.job-index": index}
        return self.job("score.yml", "score", given, status=status)

    def publish(self, pages=None):
        with github_api(self.root, pages=pages) as variables:
            return self.job("score.yml", "publish", variables=variables)

    def merge(self):
        """Returns the commit that main was at."""
        before = git(self.origin, "rev-parse", "main")
        git(self.fork, "pull", "--no-rebase", "--no-edit", "origin", "main")
        git(self.fork, "push", "origin", "HEAD:main")
        return before

    def published(self):
        files = git(self.origin, "ls-tree", "-r", "--name-only", "main", "leaderboard/results").split()
        return [file.removeprefix("leaderboard/results/") for file in files if file.endswith(".json")]

    def sheet(self, path):
        return json.loads(git(self.origin, "show", f"main:leaderboard/results/{path}"))


@pytest.fixture
def actions(tmp_path):
    program("bwrap")
    actions = Actions(tmp_path)
    git(actions.fork, "switch", "--create", "entry")
    return actions


def test_from_pull_request_to_site(actions, tmp_path):
    new = [sys.executable, "-m", "tagboard", "new", "mine", "--maintainer", "contributor"]
    subprocess.run(new, cwd=actions.fork, check=True, capture_output=True)
    manifest = actions.fork / "submissions/mine/submission.toml"
    manifest.write_text(manifest.read_text().partition("[node]")[0])
    head = commit(actions.fork)

    assert "mine would rank 1 of 1" in actions.preview("contributor")
    previewed = json.loads((tmp_path / "artifacts/preview/results/mine/toy/link.json").read_text())
    comments = []
    with github_api(tmp_path, head, head, comments) as variables:
        actions.job("comment.yml", "comment", variables=variables)
    assert f"{100 * previewed['scores']['mrr_edge']['mean']:.1f}" in comments[0]["body"]
    shutil.rmtree(tmp_path / "artifacts/preview")

    jobs = actions.plan(actions.merge())
    assert jobs == [{"dataset": name, "task": "link", "entries": "mine"} for name in ("toy", "second")]
    for index, job in enumerate(jobs):
        actions.score(index, job)
    factsheet = tmp_path / "artifacts/1/results/mine/second/link.json"
    forged = json.loads(factsheet.read_text())
    forged["scores"]["auc"]["mean"] = 0.123
    shutil.copytree(factsheet.parent, tmp_path / "artifacts/z")
    (tmp_path / "artifacts/z/link.json").write_text(json.dumps(forged))
    assert "Refused" in actions.publish(pages="https://example.org/board/")
    assert actions.published() == [
        f"mine/{name}/link{setting}.json" for name in ("second", "toy") for setting in ("", ".new-nodes")
    ]
    assert actions.sheet("mine/second/link.json") == json.loads(factsheet.read_text())
    sheet = actions.sheet("mine/toy/link.json")
    assert sheet["scores"] == previewed["scores"]
    assert list(sheet["transfer"]) == ["second"]
    assert sheet["provenance"]["sandboxed"]
    assert any(run["audited"] for run in sheet["runs"])
    assert sheet["provenance"]["ci_run"] == f"https://github.com/{REPOSITORY}/actions/runs/1"
    locks = json.loads(git(actions.origin, "show", "main:harness/tagboard/data/lock.json"))
    assert locks["toy"]["splits"]["link/0"] == sheet["split"]["digest"]
    actions.job("score.yml", "site", {"needs.publish.outputs.url": actions.output("url")})
    assert "mine" in (actions.runner / "leaderboard/site/index.html").read_text()

    manifest.write_text(manifest.read_text().replace("Say in a sentence", "Said in a sentence"))
    commit(actions.fork)
    assert actions.plan(actions.merge()) == []

    # The entry is withdrawn while a job that scored it is still on its way to publishing.
    shutil.rmtree(actions.fork / "submissions/mine")
    commit(actions.fork)
    actions.merge()
    assert "it was withdrawn" in actions.publish()
    assert actions.published() == []


def test_a_new_board_is_green_and_idle(actions):
    first = git(actions.origin, "rev-parse", "main")
    assert actions.plan("0" * 40) == []
    assert "The site is not deployed" in actions.publish()
    assert (actions.output("url"), git(actions.origin, "rev-parse", "main")) == ("", first)


def test_a_failing_entry_is_explained_in_the_summary_and_not_in_the_log(actions):
    code = "print('::error::its own words'); raise ValueError('its own words')"
    write_entry(actions.fork / "submissions", code=code, tasks=["link"], top='maintainers = ["contributor"]')
    commit(actions.fork)
    assert "ValueError: its own words" in actions.preview("contributor", status=1)
    assert "its own words" not in actions.log
    actions.merge()
    job = {"dataset": "second", "task": "link", "entries": "mine"}
    assert "ValueError: its own words" in actions.score(0, job, status=1)
    assert "mine on second (link)" in actions.log
    assert "its own words" not in actions.log


def test_no_step_that_runs_an_entry_can_write_or_has_a_secret():
    for file in WORKFLOWS.iterdir():
        # A fork gets no variables, and can read the cache.
        assert not re.search(r"pull_request_target|vars\.|actions/cache", file.read_text())
        document = yaml.safe_load(file.read_text())
        for job in document["jobs"].values():
            scripts = " ".join(step.get("run", "") for step in job["steps"])
            assert "${{" not in scripts
            if re.search(r"ci preview|ci score|\.ci/run", scripts):
                assert job["permissions"] == {"contents": "read"}
                steps = [step for step in job["steps"] if not step.get("run", "").startswith("tagboard ci download ")]
                assert "secrets" not in repr([document.get("env"), job | {"steps": steps}])


@pytest.mark.parametrize("address", ["", "https://example.org/board/data"])
def test_every_job_gets_the_mirror_from_a_file(tmp_path, address):
    (tmp_path / ".github").mkdir()
    comments = [line for line in (WORKFLOWS.parent / "mirror").read_text().splitlines() if line.startswith("#")]
    (tmp_path / ".github/mirror").write_text("\r\n".join([*comments, address, ""]))
    step = yaml.safe_load((WORKFLOWS.parent / "actions/setup/action.yml").read_text())["runs"]["steps"][-1]
    environment = os.environ | {"GITHUB_ENV": "variables"}
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "variables").read_bytes() == f"TAGBOARD_MIRROR={address}\n".encode()
