"""Each catalog entry that no test can download, on a small file of its format."""

import gzip
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

from support.own_files import content, delimited
from tagboard.data.catalog import CATALOG
from tagboard.data.sources import Source
from tagboard.errors import TagboardError


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path))

    def build(name, *contents):
        entry = CATALOG[name]
        (tmp_path / name).mkdir(exist_ok=True)
        for file, data in zip(entry.files, contents, strict=True):
            (tmp_path / name / file.name).write_bytes(data.encode() if isinstance(data, str) else data)
        files = tuple(Source(file.name, None) for file in entry.files)
        return replace(entry, files=files, nodes=3, edges=None, component=None, memory_gb=0).build()

    return build


def written(write):
    sink = io.BytesIO()
    write(sink)
    return sink.getvalue()


def archive(folder, members):
    def write(sink):
        with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, data in members.items():
                zipped.writestr(f"{folder}/{name}", gzip.compress(data.encode()) if name.endswith(".gz") else data)

    return written(write)


@pytest.mark.parametrize(
    "records",
    [
        [{"PMID": "30"}, {"PMID": "20", "AB": "Two"}, {"PMID": "10", "TI": "One.", "AB": "More"}],
        [{"TI": "One.", "AB": "More"}, {"AB": "Two"}, {}],
    ],
    ids=["by PMID", "by position"],
)
def test_pubmed(build, records):
    papers = "NODE\tpaper\ncat=1,2,3:label\n10\tlabel=1\tw-rat=0.1\n20\tlabel=3\tw=1\n30\tlabel=2\tw=1\n"
    dataset = build("pubmed", json.dumps(records), papers, "DIRECTED\tcites\nNO_FEATURES\n7\tpaper:30\t|\tpaper:10\n")
    assert content(dataset) == (
        {
            "10": ("One. More", "Diabetes Mellitus, Experimental"),
            "20": ("Two", "Diabetes Mellitus Type 2"),
            "30": ("", "Diabetes Mellitus Type 1"),
        },
        ["10-30"],
    )


def test_wikics(build):
    articles = [{"id": id_, "title": f"Page_{id_}", "tokens": ["some", "words"]} for id_ in (30, 10, 20)]
    metadata = {"labels": {"0": "Databases", "1": "Web technology"}, "nodes": articles}
    dataset = build("wikics", json.dumps({"labels": [1, 0, 0], "links": [[0, 2], [], [0]]}), json.dumps(metadata))
    nodes, edges = content(dataset)
    assert (nodes["30"], edges) == (("Page 30. some words", "Web technology"), ["20-30"])


@pytest.mark.parametrize("name", ["history", "photo"])
def test_amazon(build, name):
    long = "word,\n" * 300_000 + "end"
    rows = [("World", long, 0, 2, "[0, 1]"), ("Asia", "", 1, 0, "[]"), ("World", "NA", 0, 1, "[2]")]
    dataset = build(name, delimited(["category", "text", "label", "node_id", "neighbour"], rows))
    assert content(dataset) == ({"2": (long, "World"), "0": ("", "Asia"), "1": ("NA", "World")}, ["0-2", "1-2"])


def pickled(**more):
    data = Data(edge_index=torch.tensor([[0, 2], [2, 0]]), y=torch.tensor([24, 0, 39]), train_id=np.arange(2), **more)
    return written(lambda sink: torch.save(data, sink))


def test_arxiv_2023(build):
    nodes, edges = content(build("arxiv-2023", pickled(), "arxiv_id,title,abstract\n1,A,a\n2,B,b\n3,C,\n"))
    assert nodes == {
        "0": ("A. a", "Machine Learning"),
        "1": ("B. b", "Numerical Analysis"),
        "2": ("C", "Discrete Mathematics"),
    }
    assert edges == ["0-2"]


def test_papers_with_code_pickled_with_numpy_1(build):
    data = Data(edge_index=torch.tensor([[0], [2]]), index=np.arange(3), num_nodes=np.int64(3))
    old = written(lambda sink: torch.save(data, sink, _use_new_zipfile_serialization=False))
    dataset = build("pwc-small", old.replace(b"numpy._core.", b"numpy.core."), ",feat\n7,a\n8,b\n9,c\n")
    assert content(dataset) == ({"0": ("a", ""), "1": ("b", ""), "2": ("c", "")}, ["0-2"])


def test_a_pickle_can_build_only_the_listed_classes(build):
    with pytest.raises(TagboardError, match="UnpicklingError"):
        build("pwc-small", pickled(other=zipfile.ZipInfo()), "feat\na\nb\nc\n")


def test_edges_must_fit_the_texts(build):
    with pytest.raises(TagboardError, match="names node 2, but there are 2 texts"):
        build("pwc-medium", pickled(), "feat\na\nb\n")


OGB_SHARED = {
    "mapping/nodeidx2paperid.csv.gz": "node idx,paper id\n0,30\n1,2\n2,20\n",
    "mapping/labelidx2arxivcategeory.csv.gz": "label idx,arxiv category\n0,arxiv cs na\n1,arxiv cs mm\n",
    "split/time/train.csv.gz": "2\n",
    "split/time/valid.csv.gz": "0\n",
    "split/time/test.csv.gz": "1\n",
}


def test_ogbn_arxiv(build):
    graph = archive("arxiv", OGB_SHARED | {"raw/edge.csv.gz": "0,1\n2,1\n", "raw/node-label.csv.gz": "1\n0\n0\n"})
    texts = gzip.compress(b'header\0\0\n2\t"Open\tabstract\n99\tNo\tnode\n20\tOnly a title\n30\tThree\ta\tb\n\0\0')
    dataset = build("ogbn-arxiv", graph, texts)
    nodes, edges = content(dataset)
    assert [nodes[node][0] for node in "012"] == ["Three. a\tb", '"Open. abstract', "Only a title"]
    assert (nodes["0"][1], edges) == ("Multimedia", ["0-1", "1-2"])
    assert dict(zip(dataset.ids, dataset.node_parts, strict=True)) == {"2": 0, "0": 1, "1": 2}


def test_ogbn_papers100m(build):
    arrays = {
        "raw/data.npz": written(lambda sink: np.savez(sink, edge_index=[[0], [2]])),
        "raw/node-label.npz": written(lambda sink: np.savez(sink, node_label=[[1.0], [np.nan], [0.0]])),
    }
    texts = archive("paperinfo", {"idx_title.tsv": "2\tTwo\n0\tZero\n", "idx_abs.tsv": "2\tMore\n"})
    dataset = build("ogbn-papers100m", archive("papers100M-bin", OGB_SHARED | arrays), texts)
    assert content(dataset) == (
        {"0": ("Zero", "arxiv cs mm"), "1": ("", ""), "2": ("Two. More", "arxiv cs na")},
        ["0-2"],
    )
