"""A worker's own side: loads the entry and answers the harness's calls. `python -m` starts it in the sandbox."""

import faulthandler
import resource
import socket
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tagboard.contract import Context
from tagboard.errors import EntryError, shortened
from tagboard.runner.process.calls import receive_value, send_array, send_long
from tagboard.runner.process.host import Host
from tagboard.runner.process.loading import find_class
from tagboard.runner.process.seeding import seed_everything
from tagboard.tasks import TASKS
from tagboard.text.hardware import peak_memory_bytes
from tagboard.wire import Wire

_MAX_ERROR_CHARACTERS = 8000
_SANDBOX_THREADS = 4096


def serve(connection: socket.socket) -> None:
    faulthandler.enable()
    connection.set_inheritable(False)
    wire = Wire(connection)
    setup = wire.receive()
    wire.send({})
    host: Host | None = None
    while True:
        call, *arguments = receive_value(wire)
        try:
            host = host or _load(setup, partial(_request, wire, threading.Lock()))
            _answer(wire, host, call, arguments)
        except EntryError as error:
            wire.send({"error": shortened(str(error), _MAX_ERROR_CHARACTERS)})


def _answer(wire: Wire, host: Host, call: str, arguments: list[Any]) -> None:
    if call == "fit":
        wire.send(vars(host.fit(*arguments)))
    elif call == "ask":
        answer = host.ask(*arguments)
        wire.send({"seconds": answer.seconds, "shape": answer.values.shape})
        send_array(wire, answer.values)
    else:
        wire.send(vars(host.status()) | {"peak_memory_bytes": peak_memory_bytes()})


def _request(wire: Wire, lock: threading.Lock, *call: Any) -> Any:
    """In the middle of a call, the worker asks and the harness answers."""
    with lock:
        send_long(wire, call)
        return receive_value(wire)


def _load(setup: dict[str, Any], request: Callable[..., Any]) -> Host:
    sys.dont_write_bytecode = True  # the entry's folder is left as it is
    if setup["site_packages"]:
        sys.path.append(setup["site_packages"])
    seed_everything(setup["seed"])  # for what the entry draws while it is imported
    model_class = find_class(Path(setup["folder"]), setup["entry"])
    paths = {name: Path(path) for name, path in setup["model_paths"].items()}
    context = Context(setup["seed"], setup["device"], Path.cwd(), paths, setup["setting"], request)
    return Host(partial(model_class, **setup["params"]), TASKS[setup["task"]], context, setup["watch_inputs"])


if __name__ == "__main__":
    # The supervisor counts processes ten times a second; this stops a fork bomb in between, except under root.
    most = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    most = _SANDBOX_THREADS if most == resource.RLIM_INFINITY else min(most, _SANDBOX_THREADS)
    resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    serve(socket.socket(fileno=int(sys.argv[1])))
