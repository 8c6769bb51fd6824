"""A worker's parent process. It runs no entry code, holds the worker to its limits, and cleans up after it.

The harness holds the other end of `lifeline`. When that closes, be it by `kill -9`, the supervisor ends the run.
"""

import ctypes
import os
import re
import select
import shutil
import signal
import socket
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from tagboard.runner.process.limits import Limits, readable_size
from tagboard.runner.process.output import Output
from tagboard.wire import Wire

_POLL_SECONDS = 0.1
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else lambda *arguments: None


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def run_and_exit(work: Callable[[], Any]) -> NoReturn:
    """For a forked process, which must never return into its parent's code."""
    try:
        with suppress(ConnectionError):
            work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def supervise(lifeline: socket.socket, channel: socket.socket) -> None:
    wire = Wire(lifeline)
    order = wire.receive()
    _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))  # orphans, daemons included, stay in this tree
    printed, printing = os.pipe()
    worker = os.fork()
    if worker == 0:
        lifeline.close()
        os.close(printed)
        run_and_exit(lambda: _become_worker(order, channel, printing))
    channel.close()
    os.close(printing)
    output = Output(printed, order["log"])
    try:
        cause = _watch(worker, lifeline, output, Limits(**order["limits"]))
    finally:
        _kill_descendants(worker)
        shutil.rmtree(order["folder"], ignore_errors=True)
    while select.select([printed], [], [], 0)[0] and output.read():
        pass
    wire.send({**cause, "output": output.ending()})


def _become_worker(order: dict[str, Any], channel: socket.socket, printing: int) -> None:
    os.setsid()
    die_with_parent()
    os.dup2(printing, 1)
    os.dup2(printing, 2)
    os.close(printing)
    with suppress(OSError):  # if the machine runs out of memory, the worker goes first
        Path("/proc/self/oom_score_adj").write_text("1000")
    if command := order["command"]:
        channel.set_inheritable(True)
        os.execv(command[0], [*command, str(channel.fileno())])
    from tagboard.runner.process.serve import serve

    os.chdir(order["folder"])
    serve(channel)


def _watch(worker: int, lifeline: socket.socket, output: Output, limits: Limits) -> dict[str, Any]:
    """Returns when the run must end, with the worker's exit `status`, the `limit` that it hit, or neither."""
    memory_limit = min(limits.memory_bytes, psutil.virtual_memory().total * 0.9)
    next_count = time.monotonic() + _POLL_SECONDS
    while True:
        sources: list[Any] = [lifeline, output.pipe] if output.open else [lifeline]
        ready = select.select(sources, [], [], _POLL_SECONDS)[0]
        if output.pipe in ready and output.read() and output.size > limits.output_bytes:
            return {"limit": f"printed more than the output limit of {readable_size(limits.output_bytes)}"}
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == worker:
            return {"status": os.waitstatus_to_exitcode(status)}
        if lifeline in ready:
            return {}
        if time.monotonic() >= next_count:
            processes = psutil.Process().children(recursive=True)
            if len(processes) > limits.processes:
                return {"limit": f"went over the limit of {limits.processes} processes"}
            if sum(map(_resident, processes)) > memory_limit and sum(map(_held, processes)) > memory_limit:
                return {"limit": f"went over the memory limit of {readable_size(memory_limit)}"}
            next_count = time.monotonic() + _POLL_SECONDS


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _held(process: psutil.Process) -> int:
    """Slower than `_resident`, but it leaves out mapped files and counts a page that forks share once."""
    with suppress(OSError):
        rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
        if sizes := re.findall(r"^Pss_(?:Anon|Shmem):\s*(\d+)", rollup, re.MULTILINE):
            return sum(map(int, sizes)) * 1024
    return _resident(process)


def _kill_descendants(worker: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(worker, signal.SIGKILL)
    with suppress(ChildProcessError):  # raised once no child is left
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
