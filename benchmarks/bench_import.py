"""Importing a large generated graph. SCALE=0.1 in the environment shrinks it, for a quick look."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench_scale import MILLION, add, described, generate, measure
from timing import Row

PEER = """
import sys
import networkx as nx
import pandas as pd

nodes = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False, index_col="id")
edges = pd.read_csv(sys.argv[2], dtype=str, keep_default_na=False)
graph = nx.Graph()
graph.add_nodes_from(nodes.to_dict("index").items())
graph.add_edges_from(zip(edges["source"].tolist(), edges["target"].tolist()))
graph.remove_edges_from(list(nx.selfloop_edges(graph)))
print(f"{graph.number_of_nodes():,} nodes, {graph.number_of_edges():,} edges")
"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = generate(folder, MILLION)
        ours, peer = add(folder, *files), measure(folder, "-c", PEER, *files)
    if peer.output.strip() not in ours.output:
        raise RuntimeError(f"The two imports differ:\n{ours.output}\n{peer.output}")
    note = f"same counts; peak {ours.gigabytes:.1f} GB against {peer.gigabytes:.1f}; the peer stores nothing"
    yield Row(f"Import {described(MILLION)} from CSV", ours.seconds, "pandas + networkx", peer.seconds, 6, note)
