"""Processes that have only imported libraries, and that fork a supervisor for each run.

They form a tree: the server for (a, b) is a fork of the one for (a,) that went on to import b. So a library is
imported once per command, and a worker holds the same libraries whichever entries ran before it.
"""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from importlib import import_module

from tagboard.runner.process.supervisor import die_with_parent, run_and_exit, supervise
from tagboard.text.keys import without_keys
from tagboard.wire import Wire

# A root server keeps the variables that the command had when it was started, and these on top of them.
type Environment = tuple[tuple[str, str], ...]

_servers: dict[tuple[Environment, tuple[str, ...]], socket.socket] = {}
_roots: list[subprocess.Popen[bytes]] = []
_lock = threading.Lock()


def start_server(environment: dict[str, str], modules: tuple[str, ...]) -> None:
    """Returns at once; the imports go on in the background."""
    with _lock:
        _server(tuple(environment.items()), modules)


def fork_supervisor(environment: dict[str, str], modules: tuple[str, ...]) -> tuple[socket.socket, socket.socket]:
    """The lifeline to a new supervisor, and the channel to its worker."""
    (lifeline, supervisors_end), (channel, workers_end) = socket.socketpair(), socket.socketpair()
    with _lock, supervisors_end, workers_end:
        server = _server(tuple(environment.items()), modules)
        socket.send_fds(server, [b"k"], [supervisors_end.fileno(), workers_end.fileno()])
    return lifeline, channel


def _server(environment: Environment, modules: tuple[str, ...]) -> socket.socket:
    if server := _servers.get((environment, modules)):
        try:
            server.recv(1, socket.MSG_DONTWAIT)
        except BlockingIOError:  # it never writes, so anything else means that it has died
            return server
        except ConnectionError:
            pass
        server.close()
    server, theirs = socket.socketpair()
    with theirs:
        if modules:
            Wire(server).send(modules[-1])
            socket.send_fds(_server(environment, modules[:-1]), [b"s"], [theirs.fileno()])
        else:
            root = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                env=without_keys(os.environ) | dict(environment),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the harness, which then ends its workers
            )
            _roots.append(root)
    _servers[environment, modules] = server
    return server


def _serve(requests: socket.socket) -> None:
    gc.freeze()  # or each fork's collector would copy every page of the libraries' objects
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        kind, descriptors, _, _ = socket.recv_fds(requests, 1, 2)
        if not kind:
            return
        sockets = [socket.socket(fileno=descriptor) for descriptor in descriptors]
        if os.fork() == 0:
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            run_and_exit(partial(supervise if kind == b"k" else _import_and_serve, *sockets))
        for each in sockets:
            each.close()


def _import_and_serve(requests: socket.socket) -> None:
    die_with_parent()
    os.dup2(1, 2)  # a library's warnings are not the command's
    gc.disable()  # collecting during a large import is slow, and frees next to nothing
    module = Wire(requests).receive()
    with suppress(Exception):  # the worker will import it again, and report the traceback
        import_module(module)
    gc.freeze()
    gc.enable()
    _serve(requests)


if __name__ == "__main__":
    run_and_exit(lambda: _serve(socket.socket(fileno=int(sys.argv[1]))))
