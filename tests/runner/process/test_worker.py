import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from support import program
from support.workers import (
    PAIRS,
    VALID,
    answers,
    daemon_code,
    eventually,
    model_code,
    path_graph,
    running_with,
    worker_for,
)
from tagboard import LabelledNodes
from tagboard.errors import EntryError
from tagboard.runner.process.limits import MIB, Limits
from tagboard.runner.process.remote import StoppedError
from tagboard.runner.process.worker import ModelSpec, WorkerOptions, start_worker, stop_workers

COMMON_NEIGHBOURS = model_code(score="return (graph.adjacency @ graph.adjacency)[pairs[:, 0], pairs[:, 1]]")
CHANNEL = """
import gc
def channel():
    return next(each for each in gc.get_objects() if type(each).__name__ == "Wire" and each.connection.fileno() > 0)
"""


@pytest.fixture(params=[False, True], ids=["plain", "sandboxed"])
def sandbox(request):
    return request.param and bool(program("bwrap"))


def test_a_worker_answers_from_the_graph_it_is_handed(tmp_path, sandbox):
    assert answers(tmp_path, COMMON_NEIGHBOURS, sandbox=sandbox) == [1, 1, 0]
    assert [path.name for path in tmp_path.iterdir()] == ["model.py"]


def test_a_classifier_gets_its_labels_and_may_import_its_siblings(tmp_path):
    (tmp_path / "helper.py").write_text("FACTOR = 10")
    code = """
import numpy as np
from helper import FACTOR
class Model:
    def fit(self, graph, train, valid, context):
        self.weights = np.ones((2, 3))
        assert (train.class_names, valid.nodes.tolist()) == (["é", "b"], [3])
    def classify(self, graph, nodes, known):
        return FACTOR * np.stack([nodes, known.labels]).T
"""
    train = LabelledNodes(np.array([0, 1]), np.array([1, 0]), ["é", "b"])
    with worker_for(tmp_path, code, task="node") as worker:
        fitted = worker.fit(path_graph(), (train, LabelledNodes(np.array([3]), np.array([0]), ["é", "b"])))
        assert worker.ask(path_graph(), np.array([2, 3]), train).values.tolist() == [[20, 10], [30, 0]]
    assert fitted.parameters == 6


def test_each_run_is_seeded_and_starts_afresh(tmp_path):
    code = model_code(
        top="import random\nDRAW = random.random()\nnp.runs = getattr(np, 'runs', 0) + 1",
        score="return [DRAW + hash('x') % 99, np.random.random(), np.runs]",
    )
    with ThreadPoolExecutor(3) as pool:
        folders = [tmp_path / name for name in "abc"]
        one, same, other = pool.map(lambda folder, seed: answers(folder, code, seed=seed), folders, [1, 1, 2])
    assert one == same
    assert one[1:] == [np.random.RandomState(1).random(), 1]
    assert other[0] != one[0]


def test_torch_is_seeded_whether_it_was_imported_before_the_run_or_during_it(tmp_path):
    draw = "return torch.rand(3, requires_grad=True)"
    fit = "self.layer = [torch.nn.Linear(3, 2)] * 2; self.cache = torch.ones(9)"
    late = "assert 'torch' not in sys.modules\ntorch = __import__('torch')"
    results = []
    for name, top in (("early", "assert 'torch' in sys.modules\nimport torch"), ("late", late)):
        with worker_for(tmp_path / name, model_code(fit, draw, top), seed=5) as worker:
            assert worker.fit(path_graph(), VALID).parameters == 8
            results.append(worker.ask(path_graph(), PAIRS, None).values.tolist())
    assert results[0] == results[1]


def test_peak_memory_is_the_workers_own(tmp_path):
    with worker_for(tmp_path, model_code(score="return np.ones(200 * 2**20, np.uint8)[:3]")) as worker:
        worker.fit(path_graph(), VALID)
        before = worker.status().peak_memory_bytes
        worker.ask(path_graph(), PAIRS, None)
        assert 180 * MIB < worker.status().peak_memory_bytes - before < 240 * MIB


def test_waiting_for_the_harness_costs_the_entry_no_time(tmp_path):
    with worker_for(tmp_path, COMMON_NEIGHBOURS, limits=Limits(seconds=2)) as worker:
        worker.fit(path_graph(), VALID)
        threading.Event().wait(2.1)
        assert worker.ask(path_graph(), PAIRS, None).values.tolist() == [1, 1, 0]


def test_what_an_entry_prints_goes_to_the_log_alone(tmp_path, capfd):
    answers(tmp_path, model_code(fit="print('one'); print('two', file=sys.stderr)"), log=tmp_path / "log")
    assert (tmp_path / "log").read_text() == "one\ntwo\n"
    assert tuple(capfd.readouterr()) == ("", "")


MISBEHAVIOUR = {
    "raises": ("print('epoch 3'); 1 / 0", {}, r'(?s)`score` failed:.*model.py", line \d+.*ZeroDivisionError.*epoch 3'),
    "returns nothing": ("pass", {}, "`score` returned None"),
    "hangs": ("time.sleep(300)", {"seconds": 4}, "time limit of 4 seconds, in `score`"),
    "exits": ("os._exit(3)", {}, "exited with status 3, in `score`"),
    "crashes": ("import ctypes; ctypes.string_at(0)", {}, r"(?s)killed by SIGSEGV.*model.py"),
    "exhausts memory": (
        "kept = np.ones(400 * 2**20, np.uint8); time.sleep(300)",
        {"memory_bytes": 300 * MIB},
        "memory limit of 300 MiB",
    ),
    "exhausts memory in a child's shared mapping": (
        "import mmap\nif os.fork() == 0: np.frombuffer(kept := mmap.mmap(-1, 400 * 2**20))[:] = 1\ntime.sleep(300)",
        {"memory_bytes": 300 * MIB},
        "memory limit of 300 MiB",
    ),
    "forks": ("[subprocess.Popen(['sleep', '300']) for _ in range(12)]; time.sleep(300)", {"processes": 10}, "10 proc"),
    "floods its output": ("while True: print('x' * 9999)", {"output_bytes": MIB}, "output limit of 1 MiB"),
    "answers too much": ("return np.zeros((999, 999))", {}, r"shape \[999, 999\], where \[3\]"),
    "sends garbage": ("channel().send_bytes(b'\\xff' * 99); time.sleep(300)", {}, "not an answer"),
    "sends a pickle": ("channel().send_bytes(b'\\3' + bytes(7) + b'\\x80\\4.'); time.sleep(300)", {}, "not an answer"),
    "sends a negative time": ("channel().send({'seconds': -1}); time.sleep(300)", {}, "not an answer"),
    "announces a huge answer": ("channel().send({'shape': [2**40]}); time.sleep(300)", {}, "returned shape"),
}


@pytest.mark.parametrize(("score", "limits", "message"), MISBEHAVIOUR.values(), ids=MISBEHAVIOUR)
def test_a_misbehaving_entry_fails_clearly_and_leaves_no_process(tmp_path, sandbox, score, limits, message):
    code = model_code(daemon_code(tmp_path), score, CHANNEL)
    with worker_for(tmp_path, code, sandbox=sandbox, limits=Limits(**limits)) as worker:
        worker.fit(path_graph(), VALID)
        eventually(lambda: running_with(tmp_path))
        with pytest.raises(EntryError, match=message) as failure:
            worker.ask(path_graph(), PAIRS, None)
    assert len(str(failure.value)) < 12_000
    assert not running_with(tmp_path)


@pytest.mark.parametrize("depth", [0, 60])
def test_a_crash_names_its_line_whatever_else_python_reports(tmp_path, sandbox, depth):
    top = """import ctypes, scipy.stats  # Python ends its report with every extension module
def crash():
    ctypes.string_at(0)
def descend(depth):
    descend(depth - 1) if depth else crash()
"""
    code = model_code(score=f"print('.' * 9999, 'epoch 3'); descend({depth})", top=top)
    line = code.splitlines().index("    ctypes.string_at(0)") + 1
    with pytest.raises(EntryError, match=f'(?s)SIGSEGV.*epoch 3.*model.py", line {line} in crash.* in score$'):
        answers(tmp_path / ("long" * 50), code, sandbox=sandbox)


def test_a_good_run_leaves_neither_processes_nor_scratch_files(tmp_path):
    code = model_code(f"{daemon_code(tmp_path)}; Path(self.note).write_text(str(context.scratch))")
    answers(tmp_path, code, {"note": str(tmp_path / "note")})
    assert not running_with(tmp_path)
    assert not Path((tmp_path / "note").read_text()).exists()


@pytest.mark.parametrize(
    ("code", "entry", "message"),
    [
        ("def (", "model.py:Model", "(?s)Importing model.py failed.*SyntaxError"),
        ("import sys; sys.exit(0)", "model.py:Model", "SystemExit"),
        ("class Model: pass", "model.py:Modell", "defines no 'Modell'. Did you mean 'Model'"),
        ("class Model:\n def fit(*given): pass", "model.py:Model", r"needs a method `score\(self, graph, pairs\)`"),
        ("class Model:\n def __init__(self, width): pass", "model.py:Model", "(?s)Building.*'width'"),
        ("", "tagboard.models:Nothing", "tagboard.models defines no 'Nothing'"),
    ],
)
def test_an_entry_that_cannot_be_built_says_why(tmp_path, code, entry, message):
    (tmp_path / "model.py").write_text(code)
    with start_worker(ModelSpec(tmp_path, entry), WorkerOptions()) as worker, pytest.raises(EntryError, match=message):
        worker.fit(path_graph(), VALID)


def test_stopping_ends_the_live_run_and_refuses_the_next(tmp_path):
    code = model_code(f"{daemon_code(tmp_path)}; time.sleep(300)")
    with ThreadPoolExecutor(1) as pool:
        runs = [pool.submit(answers, tmp_path, code) for _ in range(2)]
        eventually(lambda: running_with(tmp_path))
        stop_workers()
    assert [type(run.exception()) for run in runs] == [StoppedError] * 2
    eventually(lambda: not running_with(tmp_path))
    assert answers(tmp_path, COMMON_NEIGHBOURS) == [1, 1, 0]
