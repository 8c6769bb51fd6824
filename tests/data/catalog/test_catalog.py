import subprocess
import sys
from dataclasses import replace

import pytest

from tagboard.data import store
from tagboard.data.catalog import CATALOG, SUITES
from tagboard.data.catalog.pubmed import read_citations
from tagboard.data.lock import locked
from tagboard.data.sources import fetch
from tagboard.data.verify import verify
from tagboard.errors import TagboardError


def test_suites_name_catalog_datasets():
    outside = CATALOG.keys() ^ {name for members in SUITES.values() for name in members}
    assert outside == {"scipy-api", "arxiv-titles", "ogbn-papers100m"}


def test_scipy_api_has_scipys_own_links():
    dataset = store.load("scipy-api")
    node, other = dataset.ids.index("fft.fft"), dataset.ids.index("fft.ifft")
    assert dataset.graph.adjacency[node, other] == 1
    assert dataset.class_names[dataset.labels[node]] == "fft"
    assert "Fourier Transform" in dataset.texts[node] and "Parameters" not in dataset.texts[node]
    assert dataset.num_nodes > 1000 and len(dataset.edges) > 1000


@pytest.mark.parametrize(("name", "classes", "splits"), [("cora", 7, 11), ("citeseer", 6, 11), ("arxiv-titles", 39, 6)])
def test_real_sources_give_the_locked_content_and_splits(mirror, name, classes, splits):
    assert f"{splits} split digests match the lock" in verify(name)
    assert store.describe(name).classes == classes
    assert locked(name).files == {file.name: file.sha256 for file in CATALOG[name].files}


@pytest.mark.parametrize("name", SUITES["open"])
def test_real_repositories_give_the_locked_content_and_splits(mirror, name):
    if CATALOG[name].whereabouts() != "files at hand":
        pytest.skip(f"the mirror lacks {name}")
    assert "split digests match the lock" in verify(name)


def test_every_graph_of_the_board_is_locked_and_the_open_ones_have_a_licence():
    assert SUITES["board"] == SUITES["core"] + SUITES["open"]
    assert all(map(locked, SUITES["board"]))
    assert [CATALOG[name].info.license == "not stated" for name in SUITES["board"]] == [True] * 2 + [False] * 4


def test_cora_is_repaired(mirror):
    texts = store.load("cora").texts
    assert texts.count("") == 1
    assert sum("Technical Report No. 670 " in text for text in texts) == 1  # the source repeats this abstract


def test_pubmeds_real_citations(mirror):
    edges = read_citations(fetch("pubmed", replace(CATALOG["pubmed"].files[2], url=None, archived=None)))
    pairs = {frozenset(pair) for pair in zip(edges["source"], edges["target"], strict=True)}
    assert (len(frozenset().union(*pairs)), sum(len(pair) == 2 for pair in pairs)) == (19_717, 44_324)


def test_a_file_without_an_address_says_how_to_get_it(monkeypatch):
    monkeypatch.delenv("TAGBOARD_MIRROR", raising=False)
    with pytest.raises(TagboardError, match=r"(?s)unpack it from.*pwc-small/pwc_w2v_small_undirec.pt"):
        store.load("pwc-small")


def test_too_large_a_dataset_is_refused_before_any_download():
    with pytest.raises(TagboardError, match="GB of memory"):
        replace(CATALOG["pwc-small"], memory_gb=10**6).build()


def test_listing_the_catalog_loads_nothing_heavy():
    code = "import sys, tagboard.data.listing; print(*{'numpy', 'pyarrow', 'torch'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
