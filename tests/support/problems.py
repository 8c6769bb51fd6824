"""Problems straight from a setting, and what a worker would get of them."""

import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tagboard.records import found_in
from tagboard.runner.process.calls import send_value
from tagboard.schema.entries import find_entry
from tagboard.settings import find_setting
from tagboard.settings.benchmark import text_sets_in
from tagboard.tasks.features import compute_features
from tagboard.wire import Wire


def problem_of(dataset, task, setting, run=0):
    return find_setting(task, setting).problem(dataset, run, frozenset())


def bytes_before_fit(dataset, task, setting):
    """The call to `fit` as it goes over the wire, and the content of each file that it names."""
    problem = problem_of(dataset, task, setting)
    files = compute_features(find_entry("gcn").manifest, text_sets_in(problem), "cpu").files(problem.graph)
    ours, theirs = socket.socketpair()
    with theirs, theirs.makefile("rb") as received, ThreadPoolExecutor(1) as reader:
        sent = reader.submit(received.read)
        with ours:
            send_value(Wire(ours), ("fit", files, problem.supervision))
        named = [file.read_bytes() for folder in found_in(files, Path) for file in sorted(folder.glob("[!.]*"))]
        return sent.result(), named
