"""What a fresh process per run costs, and how long `check` takes."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import Row, seconds, tagboard

from tagboard.runner.process.worker import ModelSpec, WorkerOptions, start_worker

IMPORTS = "import torch, torch_geometric"


def start(folder: Path) -> None:
    with start_worker(ModelSpec(folder, "model.py:Model"), WorkerOptions()) as worker:
        worker.status()  # the first call imports the entry


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.py").write_text(f"{IMPORTS}\nclass Model: pass\n")
        start(folder)
        anew = seconds(lambda: subprocess.run([sys.executable, "-c", IMPORTS], check=True), repeats=1)
        yield Row(
            "Start and end a worker for a PyG entry, after the command's first",
            seconds(partial(start, folder)),
            peer="A new Python process with the same imports",
            peer_seconds=anew,
        )
    for entry in ("gcn", "hybrid"):
        yield Row(f"`tagboard check {entry}`", seconds(partial(tagboard, "check", entry), repeats=1), goal=30)
