import json

import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

from support.own_files import BOOKS, BOOKS_CSV, LIBRARY, LOANS, content, delimited, lines, saved
from tagboard.data.importing import from_files
from tagboard.errors import TagboardError

GRAPH = nx.Graph(LOANS)
GRAPH.add_nodes_from((number, {"text": text, "topic": label}) for number, text, label in BOOKS)
MATRIX = sparse.coo_array((np.ones(len(LOANS)), tuple(np.array(LOANS).T - 1)), shape=(16, 16))


def as_json(convert):
    return lambda graph, path: path.write_text(json.dumps(convert(graph)))


@pytest.mark.parametrize(
    "write",
    [
        nx.write_graphml,
        nx.write_gexf,
        nx.write_gml,
        nx.write_pajek,
        as_json(nx.node_link_data),
        as_json(lambda graph: nx.node_link_data(graph, edges="links")),
        as_json(nx.cytoscape_data),
    ],
)
def test_graph_files(tmp_path, write):
    write(GRAPH, tmp_path / "graph")
    assert content(from_files(graph=tmp_path / "graph")) == LIBRARY


NAMES = {str(number): f"Café {number}" for number in range(12)}


@pytest.mark.parametrize(
    "text",
    [
        "graph [\n"
        + lines('node [ id {0} label "{1}" ]', NAMES.items())
        + "edge [ source 0 target 1 ] edge [ source 1 target 0 ] ]",
        json.dumps({"nodes": [{"name": name} for name in NAMES.values()], "links": [{"source": 0, "target": 1}] * 2}),
    ],
    ids=["GML", "D3"],
)
def test_names_become_texts_and_repeated_edges_are_counted(tmp_path, text):
    dataset = from_files(graph=saved(tmp_path / "graph", text))
    assert content(dataset) == ({id_: (name, "") for id_, name in NAMES.items()}, ["0-1"])
    assert dataset.info.repairs == ["1 row merged: the same edge again, in either direction."]


def test_a_broken_graph_file(tmp_path):
    with pytest.raises(TagboardError, match="cannot read this GraphML"):
        from_files(graph=saved(tmp_path / "graph", "<graphml><graph><node id="))


@pytest.mark.parametrize("spell", [lambda n: str(n), lambda n: str(n - 1), lambda n: f"book {n}"])
@pytest.mark.parametrize("name", ["general.mtx", "symmetric.mtx", "matrix.npz"])
def test_a_matrix_finds_its_nodes(tmp_path, spell, name):
    write = sparse.save_npz if name.endswith("npz") else io.mmwrite
    write(tmp_path / name, MATRIX + MATRIX.T if name.startswith("symmetric") else MATRIX)
    nodes = saved(tmp_path / "nodes", delimited(["id", "text"], [(spell(number), number) for number, _, _ in BOOKS]))
    dataset = from_files(nodes, tmp_path / name)
    assert sorted(sorted(int(dataset.texts[end]) for end in edge) for edge in dataset.edges) == list(map(list, LOANS))
    assert dataset.info.repairs == []


def test_a_matrix_of_another_size_is_refused(tmp_path):
    io.mmwrite(tmp_path / "wide.mtx", sparse.coo_array(np.ones((2, 3))))
    with pytest.raises(TagboardError, match="is 2 by 3"):
        from_files(saved(tmp_path / "nodes", BOOKS_CSV), tmp_path / "wide.mtx")
