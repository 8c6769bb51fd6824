"""The harness's end of a worker. Whatever comes back is untrusted."""

import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import prod
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from tagboard.contract import LabelledNodes
from tagboard.errors import EntryError, TagboardError
from tagboard.runner.process.calls import receive_array, receive_long, send_value
from tagboard.runner.process.limits import Limits
from tagboard.runner.process.sandbox_files import SandboxFiles
from tagboard.tasks.graph_files import GraphFiles
from tagboard.tasks.model import Answer, Fitted, Status, Supervision
from tagboard.tasks.services import Services
from tagboard.tasks.task import Task
from tagboard.wire import Wire

_Count = Annotated[int, Field(ge=0, lt=2**53)]
MAX_REQUEST_BYTES = 2**30
_START_SECONDS = 600
_CLEAN_UP_SECONDS = 60


class StoppedError(TagboardError):
    """The command is ending. It is no fault of the entry's."""

    def __init__(self, message: str = "The run was stopped.") -> None:
        super().__init__(message)


class _Reply(BaseModel, extra="forbid", strict=True, defer_build=True):
    error: Annotated[str, Field(max_length=10_000)] | None = None
    seconds: Annotated[float, Field(ge=0, le=1e9)] = 0
    parameters: _Count | None = None
    shape: Annotated[list[_Count], Field(max_length=8)] = []
    long: Annotated[int, Field(ge=0, le=MAX_REQUEST_BYTES)] | None = None
    """A request of this size follows, and the reply comes after it is served."""
    peak_memory_bytes: _Count | None = None
    used_accelerator: bool = False
    training_precision: Literal["bfloat16", "float32"] | None = None
    changed_inputs: list[str] = []


class Worker:
    """A `Model` in another process."""

    def __init__(
        self,
        lifeline: socket.socket,
        channel: socket.socket,
        task: Task,
        limits: Limits,
        files: SandboxFiles | None,
        services: Services | None,
    ) -> None:
        self._task, self._services = task, services
        self._supervisor, self._wire = Wire(lifeline), Wire(channel)
        self._limits, self._files = limits, files
        self._seconds_left = limits.seconds
        self._report: dict[str, Any] | None = None
        self._stopped = False

    def start(self, order: dict[str, Any], setup: dict[str, Any]) -> None:
        """Waits until the libraries are imported. No entry code has run yet, so a failure is not the entry's."""
        self._wire.deadline = time.monotonic() + _START_SECONDS
        try:
            self._supervisor.send(order)
            self._wire.send(setup)
            self._wire.receive()
        except OSError as error:
            raise self._failure("The worker process could not start.", TagboardError) from error

    def fit(self, graph: GraphFiles, supervision: Supervision) -> Fitted:
        graph = self._files.deliver(graph) if self._files else graph
        with self._calling("fit"):
            reply = self._call("fit", graph, supervision)
        return Fitted(reply.seconds, reply.parameters)

    def ask(self, graph: GraphFiles, queries: NDArray, known: LabelledNodes | None) -> Answer:
        graph = self._files.deliver(graph) if self._files else graph
        method, expected = self._task.method, list(self._task.answer_shape(queries, known))
        with self._calling(method):
            reply = self._call("ask", graph, queries, known)
            if prod(reply.shape) > 2 * prod(expected) + 2**16:  # a near miss is the asker's to explain
                self.close()
                raise EntryError(f"`{method}` returned shape {reply.shape}, where {expected} was expected.")
            return Answer(receive_array(self._wire, np.dtype(np.float64), reply.shape), reply.seconds)

    def status(self) -> Status:
        with self._calling("status"):
            reply = self._call("status")
        return Status(reply.peak_memory_bytes, reply.used_accelerator, reply.training_precision, reply.changed_inputs)

    def stop(self) -> None:
        """Safe from any thread: the call in progress raises `StoppedError`."""
        self._stopped = True
        if self._services:
            self._services.stop()
        self._hang_up()
        with suppress(OSError):
            self._wire.connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> dict[str, Any]:
        """Ends the worker and all that it started, and returns the supervisor's report."""
        if self._report is None:
            self._hang_up()
            self._await_report(2 if self._stopped else _CLEAN_UP_SECONDS)
        self._supervisor.connection.close()
        self._wire.connection.close()
        self._report = self._report or {}
        return self._report

    def _hang_up(self) -> None:
        with suppress(OSError):
            self._supervisor.connection.shutdown(socket.SHUT_WR)

    def _await_report(self, seconds: float) -> None:
        self._supervisor.deadline = time.monotonic() + seconds
        with suppress(OSError, ValueError):
            self._report = self._supervisor.receive()

    def _call(self, *call: Any) -> _Reply:
        send_value(self._wire, call)
        while (reply := _Reply.model_validate(self._wire.receive())).long is not None:
            request = receive_long(self._wire, reply.long)
            if not (self._services and isinstance(request, list) and request):
                raise ValueError("that is no request")
            send_value(self._wire, self._serve(self._services, request))
        if reply.error is not None:
            raise self._failure(reply.error)
        return reply

    def _serve(self, services: Services, request: list[Any]) -> Any:
        """Within the entry's time limit, as it may ask for any amount of work."""
        deadline = self._wire.deadline or 0
        alarm = threading.Timer(deadline - time.monotonic(), services.stop)
        alarm.start()
        try:
            return services(*request)
        except TagboardError:
            if self._stopped:
                raise StoppedError from None
            if time.monotonic() >= deadline:
                raise TimeoutError from None
            raise
        finally:
            alarm.cancel()

    @contextmanager
    def _calling(self, method: str) -> Iterator[None]:
        self._wire.deadline = time.monotonic() + self._seconds_left
        try:
            yield
        except TimeoutError:
            limit = f"{self._limits.seconds:,g} seconds"
            raise self._failure(f"The entry went over the time limit of {limit}, in `{method}`.") from None
        except ValueError, RecursionError:
            raise self._failure(f"The entry sent something that is not an answer, in `{method}`.") from None
        except OSError:
            if self._report is None and not self._stopped:
                self._await_report(2)  # a process closes its sockets before its exit status is known
            raise self._failure(f"The entry {_describe_end(self.close())}, in `{method}`.") from None
        finally:
            self._seconds_left = self._wire.deadline - time.monotonic()

    def _failure(self, message: str, kind: type[TagboardError] = EntryError) -> TagboardError:
        output = self.close().get("output", "").strip()
        if self._stopped:
            return StoppedError()
        return kind(f"{message}\nThe end of its output:\n{output}" if output else message)


def _describe_end(report: dict[str, Any]) -> str:
    if "limit" in report:
        return report["limit"]
    if "status" not in report:
        return "broke its connection to the harness"
    status = report["status"]
    number = -status if status < 0 else status - 128  # bubblewrap reports a signal as a shell does
    if number not in set(signal.Signals):
        return f"exited with status {status}"
    hint = " (as when the machine runs out of memory)" if number == signal.SIGKILL else ""
    return f"was killed by {signal.Signals(number).name}{hint}"
