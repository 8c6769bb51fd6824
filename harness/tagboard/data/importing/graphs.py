"""Graphs and adjacency matrices as tables. networkx and SciPy read their files."""

import io
import re
from typing import Any

import numpy as np

from tagboard.data.assemble import Side
from tagboard.data.importing.table import Table, attributes, table_of
from tagboard.errors import TagboardError

MAX_MATRIX_ROWS = 100_000_000
_FORMATS = {
    "GraphML": re.compile(rb"\s*<.*?<graphml\b|\s*<graphml\b", re.DOTALL),
    "GEXF": re.compile(rb"\s*<.*?<gexf\b|\s*<gexf\b", re.DOTALL),
    "GML": re.compile(rb"(\s*+(#|Creator\b|Version\b).*+)*+\s*+graph\s*+\["),
    "Pajek": re.compile(rb"(\s*+(%|\*network\b).*+)*+\s*+\*vertices\b", re.IGNORECASE),
}


def graph_format(data: bytes) -> str | None:
    return next((name for name, start in _FORMATS.items() if start.match(data[:10_000])), None)


def read_graph(data: bytes, form: str) -> Any:
    import networkx as nx

    try:
        if form == "GraphML":
            return nx.read_graphml(io.BytesIO(data), force_multigraph=True)
        if form == "GEXF":
            return nx.read_gexf(io.BytesIO(data))
        if form == "Pajek":
            return nx.parse_pajek(data.decode())
        # networkx refuses an edge that is listed twice, unless the file calls itself a multigraph.
        text = re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", data.decode(), count=1)
        graph = nx.parse_gml(text, label=None)
    except Exception as error:  # its parsers raise whatever they run into
        raise TagboardError(f"networkx cannot read this {form} file ({type(error).__name__}: {error}).") from error
    # networkx numbers the nodes from 0 when it writes GML, and keeps their ids as labels.
    labels = [str(label) for _, label in graph.nodes(data="label", default="")]
    has_text = any(text for _, text in graph.nodes(data="text"))
    if len(set(labels)) == len(labels) and (has_text or not any(" " in label for label in labels)):
        return nx.relabel_nodes(graph, {node: fields.pop("label", node) for node, fields in graph.nodes(data=True)})
    return graph


def graph_table(graph: Any, side: Side) -> Table:
    """Attributes are the columns, and a node's id is `str(node)`."""
    ids = {node: str(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise TagboardError("two nodes are the same as strings, as 1 and '1' are. Relabel one of them.")
    if side == "nodes":
        columns = attributes([fields for _, fields in graph.nodes(data=True)])
        names = list(ids.values())
        if columns.get("label") == names and (len(columns) > 1 or "".join(names).isdecimal()):
            del columns["label"]  # GEXF repeats the id there
        return table_of({"(node)": names} | columns, roles={"id": 0}, is_graph=True)
    is_second = dict(graph.nodes(data="bipartite"))
    links = [(v, u, fields) if is_second[u] else (u, v, fields) for u, v, fields in graph.edges(data=True)]
    ends = {"(from)": [ids[link[0]] for link in links], "(to)": [ids[link[1]] for link in links]}
    columns = attributes([fields for _, _, fields in links])
    return table_of(
        ends | columns, roles={"source": 0, "target": 1}, place=lambda row: f"edge {row + 1}", is_graph=True
    )


def read_matrix(data: bytes) -> Table:
    """Matrix Market, or the `.npz` of `scipy.sparse.save_npz`."""
    from scipy import io as scipy_io
    from scipy import sparse

    try:
        if data.startswith(b"PK"):
            return matrix_table(sparse.load_npz(io.BytesIO(data)).tocoo(), 0)
        matrix = sparse.coo_array(scipy_io.mmread(io.BytesIO(data), spmatrix=False))
    except Exception as error:  # its parsers raise whatever they run into
        raise TagboardError(f"SciPy cannot read this matrix ({error}).") from error
    is_general = b"general" in data[:200].partition(b"\n")[0].lower()
    return matrix_table(matrix if is_general else sparse.tril(matrix), 1)  # SciPy fills in the other half


def matrix_table(matrix: Any, first: int) -> Table:
    size = matrix.shape[0]
    if size != matrix.shape[1] or size > MAX_MATRIX_ROWS:
        raise TagboardError(
            f"the matrix is {size:,} by {matrix.shape[1]:,}, but an adjacency matrix is square, with at most "
            f"{MAX_MATRIX_ROWS:,} rows. Save the edges as a table, with ids of their own for each side."
        )
    columns = {"row": matrix.row + first, "column": matrix.col + first, "value": (matrix.data != 0).astype(np.int8)}
    roles = {"source": 0, "target": 1, "edge_label": 2}
    return table_of(columns, roles=roles, matrix=(size, first), place=lambda row: f"entry {row + 1}")
