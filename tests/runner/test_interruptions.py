"""Whatever happens to a command, running it again gives the scores of an undisturbed one."""

import json
import os
import random
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from support import program
from support.planted import communities, write_entry
from support.workers import alive, daemon_code, eventually, model_code, running_with
from tagboard.data import store
from tagboard.errors import TagboardError
from tagboard.results.factsheets import find_factsheets, read_result
from tagboard.runner.cluster import cluster_executor

RUNS = 4
RUN = [sys.executable, "-m", "tagboard", "run", "mine", "-d", "interrupted", "--level", "1", "--runs", str(RUNS)]
# Its scores depend on the seed. Each fit is noted, and the one with seed 2 runs the file `hook`, once.
MODEL = model_code(
    fit="""
    self.noise = np.random.random(graph.num_nodes)
    folder = Path(self.folder)
    with open(folder / "fits", "a") as fits:
        print(context.seed, file=fits)
    if context.seed == 2 and (folder / "hook").exists():
        exec((folder / "hook").rename(folder / "hook.done").read_text())
    """,
    score="return (graph.adjacency[pairs[:, 0]] * graph.adjacency[pairs[:, 1]]).sum(1) + self.noise[pairs].sum(1)",
)


def dataset():
    return communities("interrupted", nodes=200)


def write_model(folder):
    params = f'params = {{ folder = "{folder}" }}'
    write_entry(folder / "submissions", code=MODEL, modality="structure", tasks=["link"], table=params)


def scores(folder, out="results"):
    return json.loads((folder / out / "mine/interrupted/link.json").read_text())["scores"]


def fits(folder):
    return [int(seed) for seed in (folder / "fits").read_text().split()] if (folder / "fits").exists() else []


@contextmanager
def started(folder, *arguments, command=RUN):
    # A shell starts a background job with SIGINT ignored, and children inherit that, but not a handler.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*command, *arguments], cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, inherited)
        try:
            yield process
        finally:
            process.kill()


def finish(folder, *arguments):
    done = subprocess.run([*RUN, *arguments], cwd=folder, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    return scores(folder)


def hang_at_seed_2(folder):
    (folder / "hook").write_text(f"{daemon_code(folder)}; time.sleep(300)")


@pytest.fixture(scope="module")
def undisturbed(home, tmp_path_factory):
    store.save(dataset(), force=True)
    folder = tmp_path_factory.mktemp("undisturbed")
    write_model(folder)
    found = finish(folder, "--jobs", "1")
    assert len(set(found["auc"]["runs"])) == RUNS
    return found


@pytest.fixture
def folder(tmp_path, undisturbed):
    write_model(tmp_path)
    return tmp_path


@pytest.fixture
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    store.save(dataset())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_finished_runs_survive_and_no_process_does(folder, undisturbed, stop):
    hang_at_seed_2(folder)
    with started(folder, "--jobs", "1") as command:
        eventually(lambda: running_with(folder))
        family = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(stop)
        assert "Traceback" not in command.communicate(timeout=60)[1]
        assert command.returncode
    eventually(lambda: not alive(family) and not running_with(folder))
    assert not find_factsheets([folder / "results"])
    assert finish(folder, "--jobs", "2") == undisturbed
    assert sorted(fits(folder)) == [0, 1, 2, 2, 3]


def test_a_sandboxed_entry_dies_with_a_killed_command(folder):
    program("bwrap")
    code = model_code(f"{daemon_code(folder)}; time.sleep(300)")
    write_entry(folder / "submissions", code=code, modality="structure", tasks=["link"])
    with started(folder, "--jobs", "1", "--sandbox") as command:
        eventually(lambda: running_with(folder))
        family = psutil.Process(command.pid).children(recursive=True)
    eventually(lambda: not alive(family) and not running_with(folder))


def test_kills_at_random_points_change_no_score(folder, undisturbed, cold_cache):
    draw = random.Random(0)

    def files():
        return sum(len(names) for place in ("home", "results") for _, _, names in os.walk(folder / place))

    kills = 0
    for _ in range(8):
        # Counted in files written, so that the kills fall in the work and not in the imports, on any machine.
        enough = files() + draw.choice([1, 2, 3, 10, 30])
        with started(folder, "--jobs", "2") as command:
            while command.poll() is None and files() < enough:
                time.sleep(0.003)
        kills += command.returncode == -signal.SIGKILL
        for path in find_factsheets([folder]):
            read_result(path)
    assert kills >= 3
    assert finish(folder) == undisturbed


def test_two_commands_share_a_results_folder_and_a_cold_cache(folder, undisturbed, cold_cache):
    with started(folder, "--runs", "2", "--jobs", "1") as smaller, started(folder, "--jobs", "1") as larger:
        errors = [command.communicate(timeout=300)[1] for command in (smaller, larger)]
        assert (smaller.returncode, larger.returncode) == (0, 0), errors
    assert scores(folder) == undisturbed
    assert len(read_result(folder / "results/mine/interrupted/link.json").finished) == RUNS


def test_finished_runs_survive_a_full_disk(folder, undisturbed):
    (folder / "disk").mkdir()
    (folder / "hook").write_text(f"subprocess.run('cat /dev/zero > {folder}/disk/ballast', shell=True)")
    run = shlex.join([*RUN, "--jobs", "1", "--out", "disk/results"])
    script = (
        f"! {run} 2> error && find disk -name '*.part' > drafts && rm disk/ballast && {run} && cp -r disk/results ."
    )
    small_disk = [program("bwrap"), "--dev-bind", "/", "/", "--size", str(2**20), "--tmpfs", str(folder / "disk")]
    subprocess.run([*small_disk, "sh", "-c", script], cwd=folder, check=True, timeout=300)
    assert "Free some space and run the command again" in (folder / "error").read_text()
    assert (folder / "drafts").read_text() == ""
    assert scores(folder) == undisturbed
    assert [fits(folder).count(seed) for seed in range(3)] == [1, 1, 2]


@pytest.fixture(scope="module")
def cluster(home):
    from distributed import LocalCluster

    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster:
        yield cluster


def test_a_cluster_that_loses_a_worker_gives_the_same_scores(folder, undisturbed, cluster):
    hang_at_seed_2(folder)
    with started(folder, "--cluster", cluster.scheduler_address) as command:
        daemon = eventually(lambda: running_with(folder))[0]
        dask_workers = {nanny.pid for nanny in cluster.workers.values()}
        next(process for process in daemon.parents() if process.pid in dask_workers).kill()
        errors = command.communicate(timeout=300)[1]
        assert command.returncode == 0, errors
    assert scores(folder) == undisturbed
    assert fits(folder).count(2) == 2
    assert not running_with(folder)


def test_every_setting_gives_the_same_scores_here_in_the_sandbox_and_on_a_cluster(cli, tmp_path, undisturbed, cluster):
    program("bwrap")
    entry, found = write_entry(tmp_path, "both"), {}
    for out, options in {"here": [], "boxed": ["--sandbox"], "there": ["--cluster", cluster.scheduler_address]}.items():
        settings = ("--setting", "new-nodes", "--setting", "2-shot")
        cli("run", entry, "-d", "interrupted", *settings, "--level", 2, "--runs", 1, "--out", out, *options)
        sheets = {path.name: read_result(path).sheet for path in find_factsheets([tmp_path / out])}
        found[out] = {name: (sheet.scores, sheet.robustness) for name, sheet in sheets.items()}
    assert found["here"].keys() == {"link.new-nodes.json", "node.new-nodes.json", "node.2-shot.json"}
    assert found["here"] == found["boxed"] == found["there"]


def test_ctrl_c_frees_the_clusters_workers(folder, cluster):
    hang_at_seed_2(folder)
    with started(folder, "--cluster", cluster.scheduler_address) as command:
        eventually(lambda: running_with(folder))
        command.send_signal(signal.SIGINT)
        assert "Traceback" not in command.communicate(timeout=60)[1]
    eventually(lambda: not running_with(folder))


def test_an_entrys_failure_comes_back_from_the_cluster(folder, cluster):
    (folder / "hook").write_text("1 / 0")
    with started(folder, "--cluster", cluster.scheduler_address) as command:
        errors = command.communicate(timeout=300)[1]
        assert command.returncode == 1
    assert "Failed: mine on interrupted (link): `fit` failed" in errors
    assert "ZeroDivisionError" in errors


def test_a_malformed_address_is_explained():
    with pytest.raises(TagboardError, match="unknown address scheme 'http'"), cluster_executor("http://127.0.0.1:0"):
        pass
