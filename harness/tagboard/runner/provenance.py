"""Where a result came from."""

import os
import platform
import subprocess
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

import psutil

from tagboard import __version__
from tagboard.paths import PACKAGE
from tagboard.schema.factsheet import EncoderUse, Provenance

_LIBRARIES = ("numpy", "scipy", "torch", "torch-geometric", "transformers", "sentence-transformers")


def provenance(
    command: str, *, device: str, threads: int, encoders: dict[str, EncoderUse], in_process: bool = False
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
