"""A model in this process: built, fitted and questioned. A worker holds one, and so does `evaluate`."""

import re
import traceback
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import Context, Graph, LabelledNodes
from tagboard.contract.model import as_array
from tagboard.errors import EntryError
from tagboard.protocol.examinee import Answer, Fitted, Supervision
from tagboard.protocol.handover import GraphFiles
from tagboard.runner.process.parameters import count_parameters
from tagboard.runner.process.seeding import seed_everything
from tagboard.stopwatch import clock

_STATUS = Path("/proc/self/status")


@contextmanager
def blaming_entry(doing: str) -> Iterator[None]:
    """Turns whatever the block raises into an `EntryError` whose traceback starts in the entry's code."""
    try:
        yield
    except (Exception, SystemExit) as error:
        report = traceback.TracebackException.from_exception(error)
        ours = (str(Path(__file__).parent), "<frozen importlib", *(frame.filename for frame in report.stack[:1]))
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
        raise EntryError(f"{doing} failed:\n{''.join(report.format()).rstrip()}") from error


class Host:
    """An `Examinee`. With `watch_inputs`, `changed_inputs` names the arrays that the model wrote to."""

    def __init__(self, make_model: Callable[[], Any], context: Context, watch_inputs: bool = False) -> None:
        self.make_model, self.context, self.watch_inputs = make_model, context, watch_inputs
        self.model: Any = None
        self.changed_inputs: list[str] = []

    def fit(self, graph: GraphFiles, supervision: Supervision) -> Fitted:
        opened = graph.open()
        seed_everything(self.context.seed)
        with blaming_entry("Building the model"):
            self.model = self.make_model()
        names = ("train", "valid")[-len(supervision) :]
        self._require("fit", f"graph, {', '.join(names)}, context")
        self._require(*(("score", "graph, pairs") if len(names) == 1 else ("classify", "graph, nodes, known")))
        given = dict(zip(names, deepcopy(supervision), strict=True))
        with self._watching("fit", opened, given), blaming_entry("`fit`"):
            start = clock()
            self.model.fit(opened, *given.values(), self.context)
            seconds = clock() - start
        with blaming_entry("Counting the model's parameters"):
            return Fitted(max(seconds, 0), count_parameters(self.model, opened))

    def ask(self, graph: GraphFiles, queries: NDArray, known: LabelledNodes | None) -> Answer:
        opened = graph.open()
        method = "score" if known is None else "classify"
        given: dict[str, Any] = deepcopy({"pairs": queries} if known is None else {"nodes": queries, "known": known})
        with self._watching(method, opened, given), blaming_entry(f"`{method}`"):
            start = clock()
            answer = getattr(self.model, method)(opened, *given.values())
            if answer is None:
                raise TypeError(f"`{method}` returned None; it must return an array.")
            values = as_array(answer)  # inside the stopwatch: this is where a GPU is waited for
            seconds = clock() - start
        return Answer(values.copy(), max(seconds, 0))

    def peak_memory(self) -> int | None:
        peak = re.search(r"VmHWM:\s*(\d+)", _STATUS.read_text()) if _STATUS.exists() else None
        return int(peak[1]) * 1024 if peak else None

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
