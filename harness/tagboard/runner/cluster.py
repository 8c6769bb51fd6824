"""An executor on a Dask cluster. A run whose worker dies is done again on another."""

import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from concurrent.futures import wait as wait_for
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from tagboard.errors import EntryError, TagboardError
from tagboard.files import write_atomically
from tagboard.paths import cache_dir
from tagboard.progress import say
from tagboard.runner.process.remote import StoppedError
from tagboard.runner.process.worker import also_stopping, stop_workers_of

_CONNECT_SECONDS = 15
_LOST = "The cluster was lost. Finished runs are kept: run the command again."


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    """Leaving the block gives up whatever has not finished; the cluster itself stays up."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError as error:
        raise TagboardError("--cluster needs Dask: `pip install 'dask[distributed]'`.") from error
    try:
        get_address_host_port(address)  # a client that is given a malformed address hangs as it closes
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TagboardError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that `dask scheduler` prints."
        ) from error
    marker = cache_dir("runs") / f"cluster-{uuid.uuid4().hex}"
    with client:
        executor = _ClusterExecutor(client, marker)
        give_up = partial(executor.shutdown, wait=False, cancel_futures=True)
        try:
            write_atomically(marker, "")
            if not client.nthreads():
                say(f"The cluster at {address} has no workers yet; runs start when they join.")
            with also_stopping(give_up):
                yield executor
        finally:
            give_up()
            marker.unlink(missing_ok=True)


class _ClusterExecutor(Executor):
    def __init__(self, client: Any, marker: Path) -> None:
        self._client, self._marker = client, marker
        self._open: dict[Future, Any] = {}
        self._closed, self._lock = False, threading.Lock()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        # One opaque callable, so that Dask looks for no tasks of its own among the arguments.
        task = partial(_perform, self._marker, partial(fn, *args, **kwargs))
        future: Future = Future()
        with self._lock:
            if self._closed:
                raise StoppedError
            if self._client.status != "running":
                raise TagboardError(_LOST)
            self._open[future] = remote = self._client.submit(task, key=f"tagboard-{uuid.uuid4().hex}")
        future.add_done_callback(self._release)
        remote.add_done_callback(partial(_settle, future))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            self._closed, futures = True, list(self._open)
        if cancel_futures:
            for future in futures:
                future.cancel()
        elif wait:
            wait_for(futures)

    def _release(self, future: Future) -> None:
        remote = self._open.pop(future)
        if future.cancelled():
            future.set_running_or_notify_cancel()
            remote.release()


def _settle(future: Future, remote: Any) -> None:
    from distributed import KilledWorker

    if future.done():
        return
    with suppress(InvalidStateError):  # it was cancelled meanwhile
        try:
            future.set_result(remote.result())
        except KilledWorker:
            message = "Every Dask worker that took this run died. Give the workers more memory or time."
            future.set_exception(EntryError(message))
        except BaseException as error:
            future.set_exception(TagboardError(_LOST) if remote.cancelled() else error)


def _perform(marker: Path, work: Callable[[], Any]) -> Any:
    """Runs on a Dask worker."""
    from distributed import get_worker

    worker = get_worker()
    if not marker.exists():
        raise TagboardError(
            f"The Dask worker {worker.address} does not see {marker.parents[1]}. Put TAGBOARD_HOME and the "
            "entries on a file system that every machine mounts at the same path."
        )
    task, thread, done = worker.state.tasks[worker.get_current_task()], threading.current_thread(), threading.Event()

    def stop_if_abandoned() -> None:
        # Dask cannot interrupt a task, so after Ctrl-C a long run would hold its slot to the end.
        while not done.wait(0.5):
            if task.state == "cancelled":
                stop_workers_of(thread)

    watcher = threading.Thread(target=stop_if_abandoned, daemon=True)
    watcher.start()
    try:
        return work()
    finally:
        done.set()
        watcher.join()
