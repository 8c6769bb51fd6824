"""Gives each run a fresh process, and ends it with all that it started."""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakSet

from tagboard.files import claim
from tagboard.paths import cache_dir
from tagboard.runner.process.forkserver import fork_supervisor, start_server
from tagboard.runner.process.limits import GIB, MIB, Limits
from tagboard.runner.process.preload import libraries_of
from tagboard.runner.process.remote import StoppedError, Worker
from tagboard.runner.process.sandbox import confine, ensure_sandbox
from tagboard.runner.process.sandbox_files import ENTRY_INSIDE, SandboxFiles
from tagboard.schema.versions import STANDARD, Task
from tagboard.tasks import TASKS
from tagboard.tasks.services import Services

_SERVE = "tagboard.runner.process.serve"
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")

_live: dict[Worker, threading.Thread] = {}
_stopped_threads: WeakSet[threading.Thread] = WeakSet()
_on_stop: list[Callable[[], None]] = []
_lock = threading.Lock()


@dataclass(frozen=True)
class ModelSpec:
    folder: Path
    entry: str
    """`model.py:Class` or `package.module:Class`."""
    params: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    device: str = "cpu"
    model_paths: dict[str, Path] = field(default_factory=dict)
    site_packages: Path | None = None
    task: Task = "link"
    setting: str = STANDARD


@dataclass(frozen=True)
class WorkerOptions:
    threads: int = 1
    sandbox: bool = False
    limits: Limits = field(default_factory=Limits)
    log: Path | None = None
    """A file to which all that the entry prints is appended. An error shows the end of it in any case."""
    watch_inputs: bool = False


@contextmanager
def start_worker(spec: ModelSpec, options: WorkerOptions, services: Services | None = None) -> Iterator[Worker]:
    """A `Model` in a new process. Safe in several threads at once, and inside a Dask worker."""
    with ExitStack() as stack:
        folder = _private_folder(options.sandbox)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        files = SandboxFiles(folder, spec.folder.resolve()) if options.sandbox else None
        order = {
            "folder": folder,
            "command": _sandboxed_command(spec, options, files) if files else None,
            "limits": asdict(options.limits),
            "log": options.log and options.log.absolute(),
        }
        with _lock:
            if threading.current_thread() in _stopped_threads:
                raise StoppedError
            worker = Worker(
                *fork_supervisor(*_server_for(spec, options)), TASKS[spec.task], options.limits, files, services
            )
            _live[worker] = threading.current_thread()
        stack.callback(_close, worker)
        try:
            entry = ENTRY_INSIDE if files else spec.folder.resolve()
            worker.start(order, asdict(spec) | {"folder": entry, "watch_inputs": options.watch_inputs})
            yield worker
        except KeyboardInterrupt:
            worker.stop()
            raise


def warm_up(spec: ModelSpec, options: WorkerOptions) -> None:
    """Starts importing, in the background, the libraries that this entry's workers will need."""
    start_server(*_server_for(spec, options))


def stop_workers() -> None:
    """Ends every live worker. The other threads that exist now get `StoppedError`, also for any later run."""
    with _lock:
        _stopped_threads.update(set(threading.enumerate()) - {threading.current_thread(), threading.main_thread()})
        for worker in _live:
            worker.stop()
    for stop in _on_stop:
        stop()


@contextmanager
def also_stopping(stop: Callable[[], None]) -> Iterator[None]:
    """Within the block, `stop_workers` calls this too: for runs on other machines."""
    _on_stop.append(stop)
    try:
        yield
    finally:
        _on_stop.remove(stop)


def stop_workers_of(thread: threading.Thread) -> None:
    """Ends the live workers that one thread started."""
    with _lock:
        for worker in (worker for worker, owner in _live.items() if owner is thread):
            worker.stop()


def compute_environment(threads: int) -> dict[str, str]:
    """The variables of a process that computes: its threads, its allocator and its hashes."""
    return dict.fromkeys(_THREAD_VARIABLES, str(threads)) | {
        # By default glibc hands each large tensor back to the kernel, and faults its pages in again.
        # Above 32 MiB it still should: a large graph's tensors would fragment the heap.
        "MALLOC_MMAP_THRESHOLD_": str(32 * MIB),
        "MALLOC_TRIM_THRESHOLD_": str(GIB),
        "THP_MEM_ALLOC_ENABLE": "1",  # torch then faults those in as huge pages, which halves a large GAT's time
        "PYTHONHASHSEED": "0",
        "TAGBOARD_PRECISION": os.environ.get("TAGBOARD_PRECISION", ""),
        "PYTHONUNBUFFERED": "1",
        "TOKENIZERS_PARALLELISM": "false",
    }


def _close(worker: Worker) -> None:
    with _lock:
        del _live[worker]
    worker.close()


def _private_folder(sandbox: bool) -> Path:
    if not sandbox:
        return Path(tempfile.mkdtemp(prefix="tagboard-"))
    ensure_sandbox()
    cache_dir("runs").mkdir(parents=True, exist_ok=True)  # beside the files that the sandbox links to
    return claim(Path(tempfile.mkdtemp(dir=cache_dir("runs"))))


def _server_for(spec: ModelSpec, options: WorkerOptions) -> tuple[dict[str, str], tuple[str, ...]]:
    # On macOS a fork may crash once the system's numerical libraries are loaded.
    preload = sys.platform == "linux" and not options.sandbox
    modules = (_SERVE, *libraries_of(spec.folder, spec.entry)) if preload else ()
    return compute_environment(options.threads), modules


def _sandboxed_command(spec: ModelSpec, options: WorkerOptions, files: SandboxFiles) -> list[str]:
    return confine(
        [sys.executable, "-P", "-m", _SERVE],
        [*spec.model_paths.values(), *([spec.site_packages] if spec.site_packages else [])],
        environment=compute_environment(options.threads),
        mounts=files.mounts,
        gpu=spec.device.startswith("cuda"),
        scratch_bytes=options.limits.scratch_bytes,
    )
