"""Runs the benchmarks and prints their tables as Markdown. `run.py gnn site` runs only those."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from timing import Row

HEADER = "| Work | Tagboard | Peer | Ratio | Goal | Note |\n|---|--:|---|--:|---|---|"


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def line(row: Row) -> str:
    peer = ratio = goal = ""
    if row.peer_seconds is not None:
        peer, ratio = f"{row.peer}: {duration(row.peer_seconds)}", f"{row.peer_seconds / row.seconds:.1f}×"
    if row.goal is not None and row.peer_seconds is not None:
        goal = f"{row.goal:g}×" + ", **missed**" * (row.peer_seconds / row.seconds < row.goal)
    elif row.goal is not None:
        goal = f"{row.goal:g} s" + ", **missed**" * (row.seconds > row.goal)
    return f"| {row.work} | {duration(row.seconds)} | {peer} | {ratio} | {goal} | {row.note} |"


def main(names: list[str]) -> None:
    if len(names) == 1:
        print(f"\n### {names[0]}\n\n{HEADER}", flush=True)
        for row in import_module(f"bench_{names[0]}").rows():
            print(line(row), flush=True)
        return
    everything = [file.stem.removeprefix("bench_") for file in sorted(Path(__file__).parent.glob("bench_*.py"))]
    for name in names or everything:  # a process each, so that none inherits another's threads or imports
        subprocess.run([sys.executable, __file__, name], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
