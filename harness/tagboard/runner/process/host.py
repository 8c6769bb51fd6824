"""A model in this process: built, fitted and questioned. A worker holds one, and so does `evaluate`."""

import sys
import traceback
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Context, Graph, LabelledNodes
from tagboard.contract.model import as_array
from tagboard.errors import EntryError, TagboardError
from tagboard.processor import forget_training_precision, training_precision
from tagboard.runner.process.parameters import count_parameters
from tagboard.runner.process.seeding import seed_everything
from tagboard.stopwatch import clock
from tagboard.tasks.graph_files import GraphFiles
from tagboard.tasks.model import Answer, Fitted, Status, Supervision
from tagboard.tasks.task import Task


class RequestError(Exception):
    """The harness could not do what the model asked of it. No traceback of the entry's would explain that."""

    def __init__(self, cause: TagboardError) -> None:
        super().__init__(cause)
        self.cause = cause


class _Requests:
    """Keeps the time that a model waits for the harness, which counts that work's cost itself."""

    def __init__(self, request: Callable[..., Any]) -> None:
        self.request, self.seconds = request, 0.0

    def __call__(self, *call: Any) -> Any:
        start = clock()
        try:
            return self.request(*call)
        except TagboardError as error:
            raise RequestError(error) from error
        finally:
            self.seconds += clock() - start


@contextmanager
def blaming_entry(doing: str) -> Iterator[None]:
    """Turns whatever the block raises into an `EntryError` whose traceback starts in the entry's code."""
    try:
        yield
    except RequestError as error:
        raise error.cause from None
    except (Exception, SystemExit) as error:
        report = traceback.TracebackException.from_exception(error)
        ours = (str(Path(__file__).parent), "<frozen importlib", *(frame.filename for frame in report.stack[:1]))
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
        raise EntryError(f"{doing} failed:\n{''.join(report.format()).rstrip()}") from error


class Host:
    """A `Model`. With `watch_inputs`, its status names the arrays that the model wrote to."""

    def __init__(self, make_model: Callable[[], Any], task: Task, context: Context, watch_inputs: bool = False) -> None:
        self.make_model, self.task, self.watch_inputs = make_model, task, watch_inputs
        self._requests = _Requests(context.request)
        self.context = replace(context, request=self._requests)
        self.model: Any = None
        self.changed_inputs: list[str] = []

    def fit(self, graph: GraphFiles, supervision: Supervision) -> Fitted:
        opened, task = graph.open(), self.task
        seed_everything(self.context.seed)
        forget_training_precision()
        with blaming_entry("Building the model"):
            self.model = self.make_model()
        self._require("fit", f"graph, {', '.join(task.supervision)}, context")
        self._require(task.method, f"graph, {', '.join(task.arguments)}")
        given = dict(zip(task.supervision, deepcopy(supervision), strict=True))
        with self._watching("fit", opened, given), blaming_entry("`fit`"):
            start = self._clock()
            self.model.fit(opened, *given.values(), self.context)
            seconds = self._clock() - start
        with blaming_entry("Counting the model's parameters"):
            return Fitted(max(seconds, 0), count_parameters(self.model, opened))

    def ask(self, graph: GraphFiles, queries: NDArray, known: LabelledNodes | None) -> Answer:
        opened, method = graph.open(), self.task.method
        given = dict(zip(self.task.arguments, (queries.astype(np.int64), deepcopy(known)), strict=False))
        with self._watching(method, opened, given), blaming_entry(f"`{method}`"):
            start = self._clock()
            answer = getattr(self.model, method)(opened, *given.values())
            if answer is None:
                raise TypeError(f"`{method}` returned None; it must return an array.")
            values = as_array(answer)  # inside the stopwatch: this is where a GPU is waited for
            seconds = self._clock() - start
        return Answer(values.copy(), max(seconds, 0))

    def status(self) -> Status:
        """Without the peak memory, which in a notebook would not be the model's."""
        return Status(None, _used(self.context.device), training_precision(), self.changed_inputs)

    def _clock(self) -> float:
        return clock() - self._requests.seconds

    def _require(self, method: str, arguments: str) -> None:
        if not callable(getattr(self.model, method, None)):
            raise EntryError(f"{type(self.model).__name__} needs a method `{method}(self, {arguments})`.")

    @contextmanager
    def _watching(self, method: str, graph: Graph, given: dict[str, Any]) -> Iterator[None]:
        before = _checksums(graph, given) if self.watch_inputs else {}
        yield
        after = _checksums(graph, given) if self.watch_inputs else {}
        changed = (f"`{method}` changed {name}" for name in before if before[name] != after.get(name))
        self.changed_inputs = sorted({*self.changed_inputs, *changed})


def _used(device: str) -> bool:
    """Whether torch has put anything on the accelerator."""
    torch: Any = sys.modules.get("torch")
    if device == "cpu" or torch is None:
        return False
    if device == "mps":
        return torch.mps.driver_allocated_memory() > 0
    backend = torch.get_device_module(device)
    return backend.is_initialized() and backend.max_memory_allocated(device) > 0


def _checksums(graph: Graph, given: dict[str, Any]) -> dict[str, list[int]]:
    arrays: dict[str, list[Any]] = {}
    for name in ("edge_index", "edges", "degrees"):
        arrays[f"graph.{name}"] = [getattr(graph, name)]
    for name in ("adjacency", "word_counts"):
        matrix = getattr(graph, name)
        arrays[f"graph.{name}"] = [matrix.data, matrix.indices, matrix.indptr]
    for name, embeddings in graph.embeddings.items():
        arrays[f"graph.embeddings['{name}']"] = [embeddings]
    for name, states in graph.token_states.items():
        arrays[f"graph.token_states['{name}']"] = [*states.blocks, states.starts, states.lengths]
    for name, value in given.items():
        arrays[name] = [value] if isinstance(value, np.ndarray) else [*vars(value).values()]
    return {name: [zlib.crc32(np.ascontiguousarray(part).data) for part in parts] for name, parts in arrays.items()}
