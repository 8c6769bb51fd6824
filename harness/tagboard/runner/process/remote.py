"""The harness's end of a worker. Whatever comes back is untrusted."""

import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import prod
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from tagboard.contract import LabelledNodes
from tagboard.errors import EntryError, TagboardError
from tagboard.protocol.examinee import Answer, Fitted, Supervision
from tagboard.protocol.handover import GraphFiles
from tagboard.runner.process.calls import receive_array, send_value
from tagboard.runner.process.inbox import Inbox
from tagboard.runner.process.limits import Limits
from tagboard.wire import Wire

_Count = Annotated[int, Field(ge=0, lt=2**53)]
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
    peak_memory: _Count | None = None
    changed_inputs: list[str] = []


class Worker:
    """An `Examinee` in another process."""

    def __init__(self, lifeline: socket.socket, channel: socket.socket, limits: Limits, inbox: Inbox | None) -> None:
        self._keeper, self._wire = Wire(lifeline), Wire(channel)
        self._limits, self._inbox = limits, inbox
        self._seconds_left = limits.seconds
        self._report: dict[str, Any] | None = None
        self._stopped = False

    def start(self, order: dict[str, Any], setup: dict[str, Any]) -> None:
        """Waits until the libraries are imported. No entry code has run yet, so a failure is not the entry's."""
        self._wire.deadline = time.monotonic() + _START_SECONDS
        try:
            self._keeper.send(order)
            self._wire.send(setup)
            self._wire.receive()
        except OSError as error:
            raise self._failure("The worker process could not start.", TagboardError) from error

    def fit(self, graph: GraphFiles, supervision: Supervision) -> Fitted:
        graph = self._inbox.deliver(graph) if self._inbox else graph
        with self._calling("fit"):
            reply = self._call("fit", graph, supervision)
        return Fitted(reply.seconds, reply.parameters)

    def ask(self, graph: GraphFiles, queries: NDArray, known: LabelledNodes | None) -> Answer:
        graph = self._inbox.deliver(graph) if self._inbox else graph
        method = "score" if known is None else "classify"
        expected = [len(queries)] if known is None else [len(queries), len(known.class_names)]
        with self._calling(method):
            reply = self._call("ask", graph, queries, known)
            if prod(reply.shape) > 2 * prod(expected) + 2**16:  # a near miss is the protocol's to explain
                self.close()
                raise EntryError(f"`{method}` returned shape {reply.shape}, where {expected} was expected.")
            return Answer(receive_array(self._wire, np.dtype(np.float64), reply.shape), reply.seconds)

    def peak_memory(self) -> int | None:
        with self._calling("peak_memory"):
            return self._call("status").peak_memory

    def changed_inputs(self) -> list[str]:
        """Which of its inputs the model wrote to, if `WorkerOptions.watch_inputs` is set."""
        with self._calling("changed_inputs"):
            return self._call("status").changed_inputs

    def stop(self) -> None:
        """Safe from any thread: the call in progress raises `StoppedError`."""
        self._stopped = True
        self._hang_up()
        with suppress(OSError):
            self._wire.connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> dict[str, Any]:
        """Ends the worker and all that it started, and returns the keeper's report."""
        if self._report is None:
            self._hang_up()
            self._await_report(2 if self._stopped else _CLEAN_UP_SECONDS)
        self._keeper.connection.close()
        self._wire.connection.close()
        self._report = self._report or {}
        return self._report

    def _hang_up(self) -> None:
        with suppress(OSError):
            self._keeper.connection.shutdown(socket.SHUT_WR)

    def _await_report(self, seconds: float) -> None:
        self._keeper.deadline = time.monotonic() + seconds
        with suppress(OSError, ValueError):
            self._report = self._keeper.receive()

    def _call(self, *call: Any) -> _Reply:
        send_value(self._wire, call)
        reply = _Reply.model_validate(self._wire.receive())
        if reply.error is not None:
            raise self._failure(reply.error)
        return reply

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
