"""Where a result came from."""

import os
import platform
import shlex
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

import psutil

from tagboard import __version__
from tagboard.files import digest_of
from tagboard.paths import PACKAGE
from tagboard.schema.factsheet import EncoderUse, Provenance, Run
from tagboard.schema.versions import METRICS, Task

_LIBRARIES = ("numpy", "scipy", "torch", "torch-geometric", "transformers", "sentence-transformers")
_NOT_SCORING = {"board", "bundled", "cli", "site", "submission"}


@cache
def code_digest() -> str:
    """Of the code that can change a score."""
    files = sorted(file for file in PACKAGE.rglob("*.py") if file.relative_to(PACKAGE).parts[0] not in _NOT_SCORING)
    return digest_of(file.read_bytes() for file in files)


def provenance(
    command: str, *, device: str, threads: int, encoders: dict[str, EncoderUse], in_process: bool
) -> Provenance:
    """Of this machine, now. `sandboxed` is settled when the runs are put together."""
    return Provenance(
        versions=_versions(),
        commit=_commit(),
        hardware=_hardware(),
        device=device,
        threads=threads,
        encoders=encoders,
        sandboxed=False,
        in_process=in_process,
        ci_run=_ci_run(),
        date=datetime.now(UTC).date().isoformat(),
        command=command,
    )


def reproducing_command(entry: str, dataset: str, task: Task, runs: Sequence[Run]) -> str:
    first = runs[0]  # every command includes run 0, so its scope is the widest
    words = ["tagboard", "run", entry, "-d", dataset, "--task", task, "--level", first.level, "--runs", len(runs)]
    words += [word for target in first.targets for word in ("--transfer-to", target)]
    if set(first.metrics) != set(METRICS[task]):
        words += ["--metrics", ",".join(first.metrics)]
    if first.device != "cpu":
        words += ["--device", first.device]
    if all(run.sandboxed for run in runs):
        words.append("--sandbox")
    return shlex.join(map(str, words))


@cache
def _versions() -> dict[str, str]:
    return {"tagboard": __version__, "python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


@cache
def _commit() -> str | None:
    checkout = PACKAGE.parents[1]
    if not (checkout / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(checkout), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

    commit = git("rev-parse", "--verify", "--quiet", "HEAD")
    return (commit + "-modified" * bool(git("status", "--porcelain", "--", str(PACKAGE)))) if commit else None


@cache
def _hardware() -> str:
    table = Path("/proc/cpuinfo")
    lines = table.read_text().splitlines() if table.exists() else []
    model = next(
        (line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine()
    )
    return f"{model}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}"


def _ci_run() -> str | None:
    server, repository, run = (os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    return f"{server}/{repository}/actions/runs/{run}" if server and repository and run else None
