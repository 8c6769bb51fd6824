"""Real worker processes on a four-node graph, and ways to see what they leave behind."""

import textwrap
import time
from contextlib import contextmanager, suppress

import numpy as np
import psutil

from tagboard import LabelledPairs
from tagboard.runner.process.worker import ModelSpec, WorkerOptions, start_worker
from tagboard.tasks.graph_files import GraphFiles, TextFiles
from tagboard.text.corpus import store_texts, store_word_counts

PAIRS = np.array([[0, 2], [1, 3], [0, 3]])
VALID = (LabelledPairs(PAIRS[:2], np.array([1, 0]), PAIRS[:2], np.array([[0, 1]])),)


def path_graph(texts=("a b", "b", "c", "")):
    """0-1-2-3."""
    folder = store_texts(texts)
    files = TextFiles([folder], [store_word_counts(folder)], {}, {})
    return GraphFiles(files, np.arange(4), np.array([[0, 1], [1, 2], [2, 3]]))


def model_code(fit="pass", score="return np.zeros(len(pairs))", top=""):
    def body(code):
        return textwrap.indent(textwrap.dedent(code).strip(), " " * 8)

    return (
        f"import os, socket, subprocess, sys, time\nfrom pathlib import Path\nimport numpy as np\n"
        f"{textwrap.dedent(top)}\nclass Model:\n    def __init__(self, **params):\n        vars(self).update(params)\n"
        f"    def fit(self, graph, valid, context):\n{body(fit)}\n    def score(self, graph, pairs):\n{body(score)}\n"
    )


@contextmanager
def worker_for(folder, code, params=None, seed=0, task="link", **options):
    folder.mkdir(exist_ok=True)
    (folder / "model.py").write_text(code)
    with start_worker(
        ModelSpec(folder, "model.py:Model", params or {}, seed, task=task), WorkerOptions(**options)
    ) as worker:
        yield worker


def answers(folder, code, params=None, seed=0, **options):
    with worker_for(folder, code, params, seed, **options) as worker:
        worker.fit(path_graph(), VALID)
        return worker.ask(path_graph(), PAIRS, None).values.tolist()


def daemon_code(token):
    """Starts a process that leaves its parent and its session, with `token` in its command line."""
    return f"subprocess.run('setsid sh -c \"sleep 300; : {token}\" >/dev/null 2>&1 &', shell=True)"


def running_with(token):
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if f": {token}" in " ".join(process.info["cmdline"] or ())]


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
