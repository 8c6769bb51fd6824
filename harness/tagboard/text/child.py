"""A pretrained model in a process of its own: the harness loads no torch, and the model can be sandboxed."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from tagboard.errors import TagboardError
from tagboard.text.hardware import peak_memory_bytes
from tagboard.text.keys import without_keys
from tagboard.wire import Wire

type Confine = Callable[..., list[str]]
"""(command, readable paths, writable paths, *, environment) -> the command that runs it in a sandbox."""
type Event = dict[str, Any]
"""Its values are JSON or arrays."""

_MAX_MESSAGE_BYTES = 2**32
_ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    # glibc would hand every large tensor back to the kernel, and fault the next one in page by page.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**31),
}


class Child:
    """Runs `module`, which calls `serve`, from the first call until `close`. For one thread."""

    def __init__(self, module: str, model: str, folder: Path, settings: Event, confine: Confine | None) -> None:
        self._module, self._model, self._folder, self._confine = module, model, folder, confine
        self._settings = {"folder": str(folder), **settings}
        self._stack = ExitStack()
        self._wire: Wire | None = None
        self.peak_memory_bytes = 0
        """At the end of the last call."""

    def call(self, method: str, **arguments: Any) -> Generator[Event]:
        """What that method yields. Leaving before the end stops the process."""
        try:
            wire = self._wire or self._start()
            wire.send({"method": method, "arguments": arguments})
            while "event" in (message := wire.receive()):
                for name, (dtype, shape) in message["arrays"].items():
                    data = wire.receive_bytes(prod(shape) * np.dtype(dtype).itemsize)
                    message["event"][name] = np.frombuffer(data, dtype).reshape(shape)
                yield message["event"]
            if "error" in message:
                raise TagboardError(f"{self._model}: {message['error']}")
            self.peak_memory_bytes = message["peak_memory_bytes"]
        except BaseException as error:
            with closing(self):
                if isinstance(error, ConnectionError):
                    raise TagboardError(self._last_words()) from None
                raise

    def stop(self) -> None:
        """From any thread: a call that is under way fails."""
        if self._wire:
            self._process.kill()

    def close(self) -> None:
        self._wire = None
        self._stack.close()

    def _start(self) -> Wire:
        command = [sys.executable, "-P", "-m", self._module]
        if self._confine:
            threads = {name: os.environ[name] for name in ["OMP_NUM_THREADS"] if name in os.environ}
            command = self._confine(command, [self._folder], [], environment=_ENVIRONMENT | threads)
        environment = without_keys(os.environ) | _ENVIRONMENT
        ours, theirs = socket.socketpair()
        self._stack.enter_context(ours)
        self._log = self._stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))  # noqa: SIM115
        with theirs:
            self._process = self._stack.enter_context(
                subprocess.Popen(command, stdin=theirs.fileno(), stdout=self._log, stderr=self._log, env=environment)
            )
        self._stack.callback(self._process.kill)
        self._wire = Wire(ours, _MAX_MESSAGE_BYTES)
        self._wire.send(self._settings)
        return self._wire

    def _last_words(self) -> str:
        status = self._process.wait()
        self._log.seek(0)
        cause = "\n".join(self._log.read().strip().splitlines()[-12:]) or "Was it out of memory?"
        return f"The process of {self._model} ended with status {status}. Run again to resume.\n{cause}"


def serve(build: Callable[..., Any]) -> None:
    """The other end: builds an object from the settings, and answers calls with what its methods yield."""
    wire = Wire(socket.socket(fileno=sys.stdin.fileno()), _MAX_MESSAGE_BYTES)
    with suppress(ConnectionError):
        settings, call = wire.receive(), wire.receive()
        try:
            served = build(**settings)
            while True:
                for event in getattr(served, call["method"])(**call["arguments"]):
                    _send_event(wire, event)
                wire.send({"peak_memory_bytes": peak_memory_bytes()})
                call = wire.receive()
        except TagboardError as error:
            wire.send({"error": str(error)})


def _send_event(wire: Wire, event: Event) -> None:
    arrays = {name: value for name, value in event.items() if isinstance(value, np.ndarray)}
    plain = {name: value for name, value in event.items() if name not in arrays}
    wire.send({"event": plain, "arrays": {name: (each.dtype.str, each.shape) for name, each in arrays.items()}})
    for array in arrays.values():
        wire.send_bytes(array.tobytes())
