import json

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from support.own_files import delimited
from tagboard.cli import main
from tagboard.data import store

IDS = ["007", "7", "7.0", "NA", "9007199254740993", "http://x/y#z"]
ADD = ("add", "mine", "--nodes", "nodes.csv", "--edges", "edges.txt")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TAGBOARD_MIRROR", raising=False)
    (tmp_path / "nodes.csv").write_text(delimited(["id", "text", "label"], [(id_, "text", "a") for id_ in IDS]))
    (tmp_path / "edges.txt").write_text("007 7\n7 007\n7.0 NA\n9007199254740993 http://x/y#z\n")


def data(*arguments, status=0):
    result = CliRunner().invoke(main, ["data", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output if status else result.stdout


def test_from_files_to_an_export_with_the_ids_unchanged(cli):
    account = cli("data", *ADD).stdout
    assert "1 row merged" in account and "Added mine: 6 nodes, 3 edges" in account
    assert "No link task: 'mine' has 3 edges" in account
    data("export", "mine", "--out", "out")
    assert sorted(pq.read_table("out/nodes.parquet")["id"].to_pylist()) == sorted(IDS)


def test_nothing_is_replaced_without_force_or_by_a_failure(tmp_path):
    data(*ADD)
    (tmp_path / "edges.txt").write_text("007 7\n7 z\n")
    assert "--force" in data(*ADD, status=1)
    assert "edges.txt, line 2: there is no node 'z'" in data(*ADD, "--force", status=1)
    assert json.loads(data("stats", "mine", "--format", "json"))["edges"] == 3
    data(*ADD, "--force", "--drop-unknown")
    assert json.loads(data("stats", "mine", "--format", "json"))["edges"] == 1


def test_list_stats_and_verify(tmp_path):
    data(*ADD)
    rows = {line.split()[0]: " ".join(line.split()) for line in data("list").splitlines()}
    assert rows["mine"] == "mine 6 3 imported your own"
    assert rows["cora"].endswith("not downloaded locked")
    assert rows["wikics"].endswith("not downloaded not yet checked against the real files")
    assert "mean_degree 1.0000" in " ".join(data("stats", "mine").split())
    assert "mine: the stored tables match" in data("verify")
    assert "cannot be locked" in data("verify", "mine", "--write-lock", status=1)
    next((tmp_path / "home/datasets/mine").glob("edges-*")).unlink()
    assert "mine: FAILED" in data("verify", "mine", status=1)


def test_a_users_text_stays_text(tmp_path):
    (tmp_path / "nodes.csv").write_text(delimited(["id", "##[x]\x1b[2J"], [(id_, "[bold]") for id_ in IDS]))
    account = data(*ADD, "--label-column", "2")
    assert "'[bold]'" in account and "\x1b" not in account and "##[" not in account


def test_no_repeated_option_drops_a_value(tmp_path):
    (tmp_path / "more.csv").write_text("id,title\nz,Last\n")
    (tmp_path / "more.txt").write_text("z 7\n")
    assert "7 nodes, 4 edges" in data(*ADD, "--nodes", "more.csv", "--edges", "more.txt")
    assert "it takes one value" in data(*ADD, "--force", "--label-column", "label", "--label-column", "text", status=2)


def test_what_was_understood_is_shown_and_kept():
    account = data(*ADD, "--description", "Odd ids", "--credit", "The authors", "--license", "CC0-1.0")
    assert "  '007': 'text'; class 'a'; linked to '7'" in account
    assert "Warning: 83% of the texts repeat" in account
    info = store.describe("mine").info
    assert (info.description, info.credit, info.license) == ("Odd ids", "The authors", "CC0-1.0")
    assert info.repairs == ["1 row merged: the same edge again, in either direction."]
