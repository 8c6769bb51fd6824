import json
import re

import pytest

from support.encoders import MINILM
from support.planted import MODEL, communities, write_entry
from tagboard.data import store

QUICK = ("-d", "run-home", "--task", "link", "--level", 1, "--runs", 1)


@pytest.fixture(scope="module", autouse=True)
def datasets(home):
    store.save(communities("run-home", nodes=300), force=True)
    store.save(communities("run-target", nodes=240, classes=4), force=True)


@pytest.fixture
def logged(tmp_path):
    """Writes the entry `mine`, and returns a function that counts how often it has been fitted."""
    log = tmp_path / "calls.log"
    write_entry(tmp_path / "submissions", table=f'params = {{ log = "{log}" }}')
    return lambda: log.read_text().count("fit") if log.exists() else 0


def sheet(folder, name="mine", dataset="run-home", task="link"):
    return json.loads((folder / "results" / name / dataset / f"{task}.json").read_text())


def test_finished_runs_are_not_redone_until_the_entry_changes(cli, tmp_path, logged):
    first = cli("run", "mine", *QUICK)
    assert cli("run", "mine", *QUICK).stdout == first.stdout
    assert logged() == 1
    cli("run", "mine", *QUICK, "--runs", 2)
    assert logged() == 2
    assert "2 files are valid" in cli("validate", "results", "submissions").stdout
    (tmp_path / "submissions/mine/model.py").write_text(MODEL + "CHANGED = True\n")
    assert "stale" in cli("validate", "results", status=1).stderr
    cli("run", "mine", *QUICK)
    assert (logged(), len(sheet(tmp_path)["runs"])) == (3, 1)
    assert len(list((tmp_path / "results/mine/run-home").iterdir())) == 2


def test_a_smaller_command_never_thins_a_factsheet(cli, tmp_path, logged):
    cli("run", "mine", *QUICK, "--level", 3, "--runs", 2, "--transfer-to", "run-target")
    full = sheet(tmp_path)
    cli("run", "mine", *QUICK, "--metrics", "auc", "--force")
    again = sheet(tmp_path)
    assert logged() == 3
    assert all(again[key] == full[key] is not None for key in ("scores", "transfer", "robustness", "reproducibility"))
    assert again["provenance"]["command"] == (
        "tagboard run mine -d run-home --task link --level 3 --runs 2 --transfer-to run-target"
    )


def test_a_dry_run_counts_what_a_run_asks(cli, tmp_path, logged):
    arguments = ("run", "mine", *QUICK, "--task", "node", "--level", 2, "--transfer-to", "run-target")
    counted = cli(*arguments, "--dry-run").stdout
    assert (logged(), (tmp_path / "results").exists()) == (0, False)
    cli(*arguments)
    calls = [
        json.loads(line.removeprefix("classify")) for line in (tmp_path / "calls.log").read_text().splitlines()[1:]
    ]
    assert f"{sum(map(len, calls)):,} queries in {len(calls)} calls, 0 texts to encode" in counted


def test_another_hash_seed_and_cache_give_the_same_scores(cli, tmp_path):
    sheets = []
    for seed in ("1", "2"):
        environment = {"PYTHONHASHSEED": seed, "TAGBOARD_HOME": str(tmp_path / seed)}
        cli("run", "ra", "-d", "scipy-api", "--runs", 1, "--force", env=environment)
        sheets.append(sheet(tmp_path, "ra", "scipy-api"))
    assert all(sheets[0][key] == sheets[1][key] for key in ("dataset", "split", "scores", "robustness", "outcomes"))


def test_an_entry_that_raises_fails_alone_and_leaves_no_file(cli, tmp_path):
    folder = write_entry(tmp_path, "broken", MODEL.replace('self.note("fit")', 'raise ValueError("no luck")'))
    failed = cli("run", folder, "cn", *QUICK, status=1)
    assert "ValueError: no luck" in failed.stderr
    assert "model.py" in failed.stderr
    assert [path.name for path in (tmp_path / "results").glob("[!.]*")] == ["cn"]
    assert not list((tmp_path / "results").rglob("*broken*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("cn", "-d", "coar"), "Did you mean 'cora'"),
        (("cn", "--suite", "cor"), "Did you mean 'core'"),
        (("cn", "-d", "run-home", "--metrics", "acu"), "Did you mean 'auc'"),
        (("cn", "-d", "run-home", "--task", "node"), "no [node] table"),
        (("cn", "-d", "run-home", "--device", "gpu"), "Unknown device"),
        (("bad", "-d", "run-home"), "unknown key 'colour'"),
    ],
)
def test_a_bad_request_names_the_cause_and_writes_nothing(cli, tmp_path, arguments, message):
    write_entry(tmp_path, "bad", top='colour = "red"')
    failed = cli("run", *arguments, status=1)
    assert message in failed.stderr
    assert "Traceback" not in failed.stderr
    assert not (tmp_path / "results").exists()


def test_fusion_on_cora_brings_its_baselines_and_reaches_the_known_scores(mirror, cli, tmp_path):
    printed = cli("run", "cn", "gcn", "hybrid", "-d", "cora", "--level", 1, "--runs", 1, "--metrics", "mrr_edge,auc")
    cli("validate", "results")
    assert {path.name for path in (tmp_path / "results").glob("[!.]*")} == {
        *("cn", "gcn", "gat", "sbert"),
        *("hybrid", "hybrid-graph-only", "hybrid-text-only"),
    }
    assert sheet(tmp_path, "cn", "cora")["scores"]["auc"]["mean"] == pytest.approx(0.75, abs=0.03)
    for name, accuracy in {"gcn": 0.886, "sbert": 0.806, "hybrid": 0.897}.items():
        assert sheet(tmp_path, name, "cora", "node")["scores"]["accuracy"]["mean"] == pytest.approx(accuracy, abs=0.035)
    assert "hybrid" in printed.stdout


def test_what_an_entry_prints_goes_to_the_log_alone(cli, tmp_path):
    folder = write_entry(tmp_path, code=MODEL.replace('self.note("fit")', 'print("epoch 1")'))
    done = cli("run", folder, *QUICK, "--log", "entry.log")
    assert (tmp_path / "entry.log").read_text() == "epoch 1\n"
    assert "epoch 1" not in done.stdout + done.stderr


def test_all_settings_skips_what_cannot_apply_and_naming_one_is_an_error(cli, tmp_path, logged):
    done = cli("run", "mine", "-d", "run-home", "--setting", "all", "--level", 1, "--runs", 2)
    assert "Skipping mine in zero-shot: it needs labelled nodes" in done.stderr
    assert {path.name for path in (tmp_path / "results").rglob("*.json")} == {
        *("link.json", "link.new-nodes.json", "node.json", "node.new-nodes.json"),
        *("node.5-shot.json", "node.20-shot.json"),
    }
    assert "6 files are valid" in cli("validate", "results").stdout
    report = json.loads(cli("report", "results", "--setting", "5-shot", "--format", "json").stdout)
    assert [board["setting"] for board in report["boards"]] == ["5-shot"]
    for entry, setting in (("mine", "zero-shot"), ("cn", "5-shot")):
        assert (
            f"{entry} cannot serve {setting}"
            in cli("run", entry, "-d", "run-home", "--setting", setting, status=1).stderr
        )


def test_set_scores_each_combination_under_its_own_name(cli, tmp_path, logged):
    printed = cli("run", "mine", *QUICK, "--set", "weight=1,-1", "--set", "use_text=false").stdout
    up, down = (sheet(tmp_path, f"mine@use_text=false,weight={each}") for each in (1, -1))
    assert up["scores"]["auc"]["mean"] == pytest.approx(1 - down["scores"]["auc"]["mean"])
    assert "mine@use_text=false,weight=-1" in printed
    cli("run", "mine@weight=-1,use_text=false", *QUICK)
    assert logged() == 2
    cli("validate", "results")


def test_entries_that_need_embeddings_and_token_states_share_one_pass(cli, tmp_path):
    store.save(communities("run-encoded", nodes=61), force=True)
    encoder = f'[encoders.text]\nmodel = "{MINILM["model"]}"\nrevision = "{MINILM["revision"]}"\nmax_tokens = 9\n'
    for name, top in (("frozen", encoder), ("tuned", f"{encoder}token_states = true\n")):
        write_entry(tmp_path / "submissions", name, modality="text", tasks=["node"], top=top)
    done = cli("run", "frozen", "tuned", "-d", "run-encoded", "--level", 1, "--runs", 1)
    assert len(re.findall(r"^Encoding 61 texts with \S+$", done.stderr, re.MULTILINE)) == 1
