import json
import posixpath
import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

from support.pages import every_problem, links, parsed, rendered, text
from support.results import HOSTILE, baselines, crowd, result
from tagboard.data.catalog import SUITES
from tagboard.data.mirror import Mirrored
from tagboard.errors import TagboardError
from tagboard.files import write_atomically
from tagboard.schema.dataset import DatasetInfo
from tagboard.site import downloads
from tagboard.site.build import build_site
from tagboard.site.method import PAGES

SITES = {
    "no results": list,
    "one result": lambda: [result("index")],
    "no baselines": lambda: [result("fused", modality="fusion")],
    "one quick run": lambda: [result("fused", modality="fusion", runs=1, level=1), *baselines(runs=1, level=1)],
    "no headline": lambda: [result("fused", modality="fusion", task="link", metrics=["auc"]), *baselines(task="link")],
    "only one metric": lambda: [result("a", task="link", metrics=["auc"], inductive=False, modality="structure")],
    "a half alone": lambda: [result("x-text-only", modality="text", ablation_of="x", facts={"statistics": {}})],
    "one name, two graphs": lambda: [result("a"), result("a", data="changed"), result("b", dataset="Citeseer")],
    "variants, a sample and a self-run result": lambda: [
        result("a@dims=%5B1%2C2%5D,act=ReLU"),
        result("a@dims=%5B1%2C2%5D,act=relu", setting="3-shot", sample=50),
        result("outside", provenance={"self_run": True}),
    ],
    "only a self-run result": lambda: [result("outside", provenance={"self_run": True})],
    "every setting": lambda: every_problem(["mdn"], queries=100),
    "everything": lambda: crowd(7, datasets=("cora", "citeseer", "own.graph")),
}


@pytest.mark.parametrize("kind", SITES)
def test_every_link_leads_somewhere(kind):
    files = rendered(SITES[kind]())
    pages = {name: parsed(content) for name, content in files.items() if name.endswith(".html")}
    ids = {name: [part.get("id") for part in page.iterfind(".//*[@id]")] for name, page in pages.items()}
    reached = {"index.html"}
    for name, page in pages.items():
        assert len(ids[name]) == len(set(ids[name])), name
        if name not in PAGES.values():
            assert re.findall(r"\b(?:nan|inf|False|True)\b|\{%|>None<(?!/option)", files[name].decode()) == [], name
        for link in map(urlsplit, links(page)):
            if link.scheme:
                assert link.scheme == "https"
                continue
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link.path)) if link.path else name
            assert target in files, (name, link)
            assert not link.fragment or link.fragment in ids[target], (name, link)
            reached.add(target)
    assert {name for name in files.keys() - reached if not name.startswith("static/")} == set()
    assert len({name.lower() for name in files}) == len(files)


def test_an_empty_site_says_so():
    assert "No results yet" in text(parsed(rendered([])["index.html"]))


def test_missing_measures_show_as_missing_with_the_reason():
    said = text(parsed(rendered(SITES["one quick run"]())["factsheets/fused/node-citeseer.html"]))
    assert re.search(r"MCR loss under corruption [^/]* n/a It is taken at level 2", said)
    assert "Pretraining data undeclared" in said
    assert "One run gives no verdict." in said


def test_an_old_version_of_an_entry_is_never_shown_as_the_current_one():
    old = result("a", dataset="cora", version="1", description="The old one.")
    new = result("a", version="2", description="The new one.", provenance={"date": "2001-01-01"})
    files = rendered([new, old, result("hybrid", modality="fusion")])  # not the hybrid that Tagboard ships
    page = parsed(files["entries/a.html"])
    assert "The new one." in text(page)
    assert ["another version" in text(tile) for tile in page.iterfind(".//ul[@class='results']/li")] == [True, False]
    assert b"another version" in files["factsheets/a/node-cora.html"]
    for name in ("entries/hybrid.html", "entries.html", "boards/node-citeseer.html"):
        assert "The entry has changed since it was scored." in text(parsed(files[name]))


def test_the_switcher_changes_one_thing_and_keeps_the_others():
    files = rendered(every_problem(["mdn", "stacks"], queries=30))
    switcher = parsed(files["boards/node.new-nodes-stacks.html"]).find(".//nav[@class='switcher']")
    leads_to = {text(link): link.get("href").removeprefix("../boards/") for link in switcher.iter("a")}
    assert leads_to["Link prediction"] == "link.new-nodes-stacks.html"
    assert leads_to["5-shot"] == "node.5-shot-stacks.html"
    assert leads_to["mdn"] == "node.new-nodes-mdn.html"


def test_a_half_does_not_describe_itself_as_the_whole():
    half = result("x-text-only", modality="text", ablation_of="x", description="Joins a GCN to a language model.")
    said = text(parsed(rendered([half])["entries/x-text-only.html"]))
    assert "without the edges" in said
    assert "Joins a GCN" not in said


def test_the_top_scorer_is_told_who_dominates_it_and_on_what():
    slow, quick = (result(name, 0.9, modality="fusion", like="a", seconds=time) for name, time in (("a", 9), ("b", 1)))
    files = rendered([slow, quick, *baselines()])
    for name in ("boards/node-citeseer.html", "factsheets/a/node-citeseer.html"):
        said = text(parsed(files[name]))
        assert "b (on -FOR)" in said
        assert "so the top scorer can be dominated" in said


def test_a_suites_page_names_the_entries_that_it_leaves_out():
    results = [*baselines(dataset="cora"), *baselines(), result("half")]
    assert "on each graph: 1 entry half" in text(parsed(rendered(results)["suites/node-core.html"]))


def test_a_suite_may_have_one_dataset(monkeypatch):
    monkeypatch.setitem(SUITES, "single", ("citeseer",))
    only = result("a")
    board = parsed(rendered([only])["suites/node-single.html"]).find(".//*[@id='board']")
    assert f"{100 * only.sheet.scores['accuracy'].mean:.1f}" in text(board)


def test_svg_and_json_files_are_well_formed_whatever_the_titles():
    files = rendered([result("a", 0.9, title=HOSTILE), *baselines()])
    assert "node · citeseer · rank 1 of 4" in "".join(ElementTree.fromstring(files["badges/a.svg"]).itertext())
    assert json.loads(files["downloads/tagboard.json"])["boards"][0]["rows"][0]["title"] == HOSTILE
    assert json.loads(files["schemas/manifest.schema.json"])["title"] == "Manifest"


def test_addresses_appear_only_when_they_are_given():
    results = [result("a", facts={"sources": []})]
    pages = [parsed(content) for name, content in rendered(results).items() if name.endswith(".html")]
    assert [link for page in pages for link in links(page) if "//" in link] == []
    files = rendered(results, "https://example.org/code", "https://example.org/site")
    entry = parsed(files["entries/a.html"])
    assert "https://example.org/code/tree/HEAD/submissions/a" in links(entry)
    assert "](https://example.org/site/badges/a.svg)](https://example.org/site/entries/a.html)" in text(entry)
    assert "url = {https://example.org/site}," in text(parsed(files["downloads.html"]))


def test_the_repository_must_be_a_web_address(tmp_path):
    with pytest.raises(TagboardError, match="http or https"):
        build_site([], tmp_path, repository="javascript:alert(1)")
    assert list(tmp_path.iterdir()) == []


def test_an_open_graph_is_offered_where_a_mirror_has_it_with_its_licence_and_credit(tmp_path, monkeypatch):
    info = DatasetInfo(name="attack", license="Its own terms", credit="© Its makers")

    def write_mirror(folder):
        write_atomically(folder / "attack/nodes.parquet", b"nodes")
        return [Mirrored(info, (folder / "attack/nodes.parquet",))]

    monkeypatch.setattr(downloads, "write_mirror", write_mirror)
    build_site([result("a", dataset="attack")], tmp_path, url="https://example.org/site")
    assert (tmp_path / "data/attack/nodes.parquet").read_bytes() == b"nodes"
    offer = parsed((tmp_path / "downloads.html").read_bytes()).find(".//*[@id='graphs']")
    assert links(offer) == ["data/attack/nodes.parquet"]
    assert "TAGBOARD_MIRROR=https://example.org/site/data attack Its own terms © Its makers" in text(offer)
    page = parsed((tmp_path / "datasets/attack.html").read_bytes())
    assert "../data/attack/nodes.parquet" in links(page)
    assert "© Its makers" in text(page)
