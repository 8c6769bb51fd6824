"""Each attempt is made outside the sandbox too, where it must succeed: so no test passes for want of trying."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support import program
from support.planted import communities, write_entry
from support.workers import PAIRS, VALID, answers, model_code, path_graph, worker_for
from tagboard.data import store
from tagboard.errors import EntryError
from tagboard.paths import store_dir
from tagboard.runner.process.limits import MIB, Limits
from tagboard.runner.process.sandbox import confine

ATTEMPTS = model_code(
    top="""
    def works(attempt):
        try:
            return bool(eval(attempt))
        except (OSError, KeyError):
            return False
    """,
    score="return [works(attempt) for attempt in self.attempts]",
)


@pytest.fixture(autouse=True)
def bubblewrap():
    program("bwrap")


def succeeding(folder, attempts, sandbox):
    outcomes = answers(folder, ATTEMPTS, {"attempts": list(attempts.values())}, sandbox=sandbox)
    return [name for name, outcome in zip(attempts, outcomes, strict=True) if outcome]


def test_an_entry_reads_nothing_private_and_reaches_no_server(tmp_path, monkeypatch):
    store.save(communities("sandbox-data", nodes=60), force=True)
    entry, secret, mirrored = tmp_path / "entry", tmp_path / "secret", tmp_path / "mirror/cora/edges"
    for file in (secret, mirrored, entry / ".env"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("planted")
    (entry / "link").symlink_to(secret)
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path / "mirror"))
    files = {
        "secret": secret,
        "mirror": mirrored,
        "store": store_dir() / "sandbox-data/dataset.json",
        "cache": path_graph().files.texts[0] / "texts.arrow",
        "checkout": Path(__file__),
    }
    attempts = {name: f"Path({str(path)!r}).read_bytes()" for name, path in files.items()}
    attempts |= {name: f"Path(__file__).with_name({name!r}).read_bytes()" for name in (".env", "link")}
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts["server"] = f"socket.create_connection({server.getsockname()}, 5)"
        attempts["the harness's process"] = f"b'' != Path('/proc/{os.getpid()}/cmdline').read_bytes()"
        attempts["variable"] = "os.environ['TAGBOARD_HOME']"
        assert succeeding(entry, attempts, sandbox=True) == []
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        assert succeeding(entry, attempts, sandbox=False) == list(attempts)


def test_no_process_in_the_sandbox_holds_the_callers_variables():
    command = ["sh", "-c", "cat /proc/[0-9]*/environ; grep CapEff /proc/self/status"]
    environment = os.environ | {"TOKEN": "planted"}
    seen = subprocess.run(confine(command), env=environment, capture_output=True, text=True, check=True).stdout
    assert "HOME=/scratch" in seen
    assert "planted" not in seen
    assert "CapEff:\t0000000000000000" in seen


def test_an_entry_writes_only_to_memory_that_ends_with_its_run(tmp_path):
    entry = tmp_path / "entry"
    private = ["/scratch", "/tmp", "/dev/shm"]
    read_only = ["/entry", "/", "/dev", "/graphs", "/graphs/0"]
    name = f"note-{os.getpid()}"
    writes = {folder: f"Path({folder!r}, {name!r}).write_text('state')" for folder in private + read_only}
    writes["beside the entry"] = f"Path({str(tmp_path)!r}, {name!r}).write_text('state')"
    writes["its inputs"] = "open('/graphs/0/texts.arrow', 'r+b')"
    writes["libraries"] = "os.access(np.__file__, os.W_OK) or os.access(sys.modules['tagboard'].__file__, os.W_OK)"
    assert set(succeeding(entry, writes, sandbox=True)) - {"beside the entry"} == set(private)
    assert [path.name for path in tmp_path.rglob("*")] == ["entry", "model.py"]
    reads = {folder: f"Path({folder!r}, {name!r}).read_text()" for folder in [*private, str(tmp_path)]}
    assert succeeding(entry, reads, sandbox=True) == []
    assert not any(Path(folder, name).exists() for folder in private)


def test_scratch_space_is_capped(tmp_path):
    code = model_code("(context.scratch / 'big').write_bytes(bytes(2 * 2**20))")
    with pytest.raises(EntryError, match="No space left"):
        answers(tmp_path, code, sandbox=True, limits=Limits(scratch_bytes=MIB))


def test_a_graphs_texts_arrive_only_with_the_call_that_needs_them(tmp_path):
    seen = "sum(b'later' in file.read_bytes() for file in Path('/graphs').glob('*/*'))"
    later = path_graph(["later", "b", "c", "d"])
    with worker_for(tmp_path, model_code(f"self.seen = {seen}", f"return [self.seen, {seen}]"), sandbox=True) as worker:
        worker.fit(path_graph(), VALID)
        assert worker.ask(later, PAIRS, None).values.tolist() == [0, 1]


def test_a_store_inside_the_python_installation_stays_hidden(tmp_path, monkeypatch):
    (tmp_path / "home/datasets").mkdir(parents=True)
    for file in ("library", "home/datasets/answers"):
        (tmp_path / file).touch()
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    seen = subprocess.run(confine(["find", str(tmp_path), "-type", "f"]), capture_output=True, text=True, check=True)
    assert seen.stdout == f"{tmp_path}/library\n"


@pytest.mark.parametrize(
    ("script", "message"),
    [(None, "apt-get install bubblewrap"), ("echo 'No permissions' >&2; exit 1", "No permissions"), ("", "set up")],
    ids=["missing", "refused", "does nothing"],
)
def test_without_a_sandbox_nothing_runs(cli, tmp_path, script, message):
    store.save(communities("sandbox-data", nodes=60), force=True)
    write_entry(tmp_path / "submissions", code=f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "bin").mkdir()
    if script is not None:
        (tmp_path / "bin/bwrap").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin/bwrap").chmod(0o755)
    done = cli("run", "mine", "-d", "sandbox-data", "--sandbox", status=1, env={"PATH": str(tmp_path / "bin")})
    assert message in done.stderr
    assert not (tmp_path / "ran").exists()
