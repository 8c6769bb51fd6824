"""Large generated graphs. SCALE=0.1 in the environment shrinks them all, for a quick look."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import tomlkit
from pyarrow import csv
from timing import Row

from tagboard.paths import bundled

SCALE = float(os.environ.get("SCALE", "1"))
MILLION = (1_000_000, 6_000_000)
ARXIV_TITLES = (33_868, 303_379)
CLASSES, WORDS_PER_TEXT, VOCABULARY = 10, 20, 50_000
GCN_EPOCHS = 5


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    output: str = ""

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.seconds + other.seconds, max(self.gigabytes, other.gigabytes))

    def memory(self, budget: float) -> str:
        return f"peak {self.gigabytes:.1f} GB of {budget:g}" + ", **missed**" * (self.gigabytes > budget)


def generate(folder: Path, size: tuple[int, int]) -> tuple[Path, Path]:
    """Heavy-tailed degrees and word counts. Most edges and half the words stay within a class."""
    nodes, edges = (round(count * SCALE) for count in size)
    generator = np.random.default_rng(0)
    ids, labels = pa.array(np.arange(nodes)).cast(pa.string()), np.arange(nodes) % CLASSES
    words = (VOCABULARY ** generator.random((nodes, WORDS_PER_TEXT))).astype(np.int64)
    words[:, ::2] += labels[:, None] * 1_000
    spelt = pa.array([f"w{word}" for word in range(words.max() + 1)]).take(words.ravel())
    texts = pc.binary_join(pa.ListArray.from_arrays(np.arange(nodes + 1) * WORDS_PER_TEXT, spelt), " ")
    source, target = generator.integers(nodes, size=edges), (nodes * generator.random(edges) ** 2).astype(np.int64)
    within = generator.random(edges) < 0.8
    target = (target + within * (source - target) % CLASSES) % nodes
    paths = folder / "nodes.csv", folder / "edges.csv"
    csv.write_csv(pa.table({"id": ids, "text": texts, "label": labels}), paths[0])
    csv.write_csv(pa.table({"source": source, "target": target}), paths[1])
    return paths


def measure(folder: Path, *arguments: object) -> Cost:
    """Runs Python. The memory is the largest sum over its process tree, sampled twenty times a second."""
    log, peak, start = folder / "log", 0, time.perf_counter()
    with log.open("w") as output:
        environment = os.environ | {"TAGBOARD_HOME": str(folder / "home")}
        command = [sys.executable, *map(str, arguments)]
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(log.read_text())
    return Cost(time.perf_counter() - start, peak / 1e9, log.read_text())


def add(folder: Path, nodes: Path, edges: Path) -> Cost:
    return measure(folder, "-m", "tagboard", "data", "add", "big", "--nodes", nodes, "--edges", edges)


def score(folder: Path, entry: object, task: str, *more: str) -> Cost:
    return measure(
        folder, "-m", "tagboard", "run", entry, "-d", "big", "--task", task, "--level", 1, "--runs", 1, *more
    )


def short_gcn(folder: Path) -> Path:
    """The `gcn` entry with few epochs: every epoch takes the same memory."""
    manifest = tomlkit.parse((bundled("submissions") / "gcn/submission.toml").read_text()).unwrap()
    for task in ("link", "node"):
        manifest[task].setdefault("params", {})["epochs"] = GCN_EPOCHS
    (folder / "gcn").mkdir()
    (folder / "gcn/submission.toml").write_text(tomlkit.dumps(manifest))
    return folder / "gcn"


def described(size: tuple[int, int]) -> str:
    return f"{size[0] * SCALE:,.0f} nodes and {size[1] * SCALE:,.0f} edges"


def million_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        whole = add(folder, *generate(folder, MILLION)) + score(folder, "ra", "link")
        yield Row(f"Import {described(MILLION)} and score `ra`", whole.seconds, goal=600, note=whole.memory(8))
        entry = short_gcn(folder)
        for task in ("node", "link"):
            cost = score(folder, entry, task)
            yield Row(f"`gcn` on it, {task} task, {GCN_EPOCHS} epochs", cost.seconds, note=cost.memory(24))


def growth_row() -> Row:
    sizes, costs = [ARXIV_TITLES, (10 * ARXIV_TITLES[0], 10 * ARXIV_TITLES[1])], []
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            costs.append(add(folder, *generate(folder, size)) + score(folder, "ra", "link", "--metrics", "mrr_edge"))
    small, large = costs
    note = (
        f"{large.seconds / small.seconds:.1f}× the time and {large.gigabytes / small.gigabytes:.1f}× the memory of a "
        "tenth of it, the size of `arxiv-titles`; both without `mrr_hard`"
    )
    return Row(f"Import {described(sizes[1])} and score `ra`", large.seconds, goal=round(10 * small.seconds), note=note)


def rows() -> Iterator[Row]:
    yield growth_row()
    yield from million_rows()
