import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from torch_geometric.data import Data

from support.own_files import CONTENT, EDGES, NODES, content, imported
from tagboard.data.importing import from_files, from_frames, from_networkx, from_pyg
from tagboard.errors import TagboardError

NODE_FRAME = pd.DataFrame(NODES, columns=["ID", "Text", "Label"]).replace("", np.nan)
EDGE_FRAME = pd.DataFrame(EDGES, columns=["src", "dst"])


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        lambda frame: frame.set_index(frame.columns[0]),
        lambda frame: frame.astype("category"),
        lambda frame: frame.astype(object)[::-1],
        lambda frame: frame.to_dict("list"),
        pa.Table.from_pandas,
    ],
)
def test_frames_give_the_digest_of_the_files(tmp_path, form):
    assert from_frames(form(NODE_FRAME), form(EDGE_FRAME)).digest == imported(tmp_path)[0].digest


def test_files(tmp_path):
    imported(tmp_path)
    assert content(from_files(tmp_path / "nodes.csv", str(tmp_path / "edges.csv"))) == CONTENT


def test_numbers_in_frames():
    nodes = {"id": [2**53 + 1, "a", 0.5], "label": pd.Series([1, None, 2])}
    dataset = from_frames(nodes, {"source": np.array([2**53 + 1]), "target": ["a"]})
    assert content(dataset)[0] == {"9007199254740993": ("", "1"), "a": ("", ""), "0.5": ("", "2")}


def test_messages_name_keywords():
    with pytest.raises(TagboardError, match=r"The edges, position 1: there is no node 'z'.*`drop_unknown=True`"):
        from_frames(NODE_FRAME, {"source": ["p0", "p0"], "target": ["p1", "z"]})
    with pytest.raises(TypeError, match="Did you mean 'text_column'"):
        from_frames(NODE_FRAME, EDGE_FRAME, text="Text")


def test_networkx():
    graph = nx.MultiDiGraph(EDGES + EDGES)
    graph.add_nodes_from((id_, {"words": text, "label": label, "id": 0}) for id_, text, label in NODES)
    assert content(from_networkx(graph, text_column="words")) == CONTENT
    with pytest.raises(TagboardError, match="same as strings"):
        from_networkx(nx.Graph([(1, "1")]))


def pyg_graph(**more):
    edge_index = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 3]])
    return Data(edge_index=edge_index, **{"y": torch.tensor([[1], [0], [1], [-1]]), "raw_texts": list("abcd")} | more)


def test_pyg():
    train, valid, test = torch.eye(3, 4, dtype=torch.bool)
    dataset = from_pyg(pyg_graph(train_mask=train, val_mask=valid, test_mask=test), class_names=["z", "y"])
    nodes = {"0": ("a", "y"), "1": ("b", "z"), "2": ("c", "y"), "3": ("d", "")}
    assert content(dataset) == (nodes, ["0-1", "1-2", "2-3"])
    assert dataset.ids[dataset.node_split().test[0]] == "2"


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"raw_texts": None}, "no texts"),
        ({"raw_texts": list("abc")}, "3 texts, but `y` has 4"),
        ({"y": torch.eye(4)}, "one value per node"),
        ({"y": torch.full((4,), 0.5)}, "fractions"),
        ({"train_mask": torch.ones(4), "test_mask": torch.ones(4)}, "more than one"),
    ],
)
def test_pyg_faults(more, message):
    with pytest.raises(TagboardError, match=message):
        from_pyg(pyg_graph(**more))


@pytest.mark.parametrize("edge_index", [[[0, 1, 2], [1, 2, 3]], np.array([[0, 1], [1, 2], [2, 3]])])
def test_pyg_as_people_fill_it(edge_index):
    graph = Data(edge_index=edge_index, y=[1, 0, 1, 0])
    dataset = from_pyg(graph, {3: "d", 0: "a", "1": "b", 2: "c"}, class_names={1: "y", 0: "z"})
    assert content(dataset) == (
        {"0": ("a", "y"), "1": ("b", "z"), "2": ("c", "y"), "3": ("d", "z")},
        ["0-1", "1-2", "2-3"],
    )
    with pytest.raises(TagboardError, match="without the key 0"):
        from_pyg(graph, dict.fromkeys("wxyz", "text"))


def test_cells_that_hold_arrays():
    nodes = pd.DataFrame({"id": [1, 2, 3], "text": list("abc"), "vector": list(np.eye(3))})
    dataset = from_frames(nodes.assign(neighbours=[np.array([2, 3]), torch.tensor([3]), None]))
    assert content(dataset)[1] == ["1-2", "1-3", "2-3"]
    with pytest.raises(TagboardError, match="'vector' must hold one string or number"):
        from_frames(nodes, [(1, 2)], id_column="vector")
    with pytest.raises(TagboardError, match="several labels"):
        from_frames(nodes, [(1, 2)], label_column="vector")
