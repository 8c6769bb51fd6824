import json
import posixpath
import re
from html.parser import HTMLParser
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

from support.results import HOSTILE, baselines, crowd, result
from tagboard.board.leaderboard import Leaderboard
from tagboard.data.catalog import SUITES
from tagboard.errors import TagboardError
from tagboard.schema.factsheet import Factsheet
from tagboard.site.build import build_site
from tagboard.site.pages import render_site

SITES = {
    "no results": list,
    "one result": lambda: [result("index")],
    "no baselines": lambda: [result("fused", modality="fusion")],
    "one quick run": lambda: [result("fused", modality="fusion", runs=1, level=1), *baselines(runs=1, level=1)],
    "no headline": lambda: [result("fused", modality="fusion", task="link", metrics=["auc"]), *baselines(task="link")],
    "only one metric": lambda: [result("a", task="link", metrics=["auc"], inductive=False, modality="structure")],
    "a half alone": lambda: [result("x-text-only", modality="text", ablation_of="x", facts={"statistics": {}})],
    "one name, two graphs": lambda: [result("a"), result("a", data="changed"), result("b", dataset="Citeseer")],
    "everything": lambda: crowd(7, datasets=("cora", "citeseer", "own.graph")),
}


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.links, self.ids, self.text = [], [], ""
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self.text += data


def rendered(results, repository=None, url=None):
    return render_site(Leaderboard(results), repository, url)


@pytest.mark.parametrize("kind", SITES)
def test_every_link_leads_somewhere(kind):
    files = rendered(SITES[kind]())
    pages = {name: Page(content) for name, content in files.items() if name.endswith(".html")}
    reached = {"index.html"}
    for name, page in pages.items():
        assert len(page.ids) == len(set(page.ids)), name
        assert not re.search(r"\b(nan|inf|False|True)\b|\{%", page.text), name
        for link in map(urlsplit, page.links):
            if link.scheme:
                assert link.scheme == "https"
                continue
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link.path)) if link.path else name
            assert target in files, (name, link)
            assert not link.fragment or link.fragment in pages[target].ids, (name, link)
            reached.add(target)
    assert {name for name in files.keys() - reached if not name.startswith("static/")} == set()
    assert len({name.lower() for name in files}) == len(files)


def test_an_empty_site_says_so():
    assert "No results yet" in Page(rendered([])["index.html"]).text


def test_missing_measures_show_as_missing_with_the_reason():
    text = " ".join(Page(rendered(SITES["one quick run"]())["entries/fused.html"]).text.split())
    assert re.search(r"MCR loss under corruption n/a It is taken at level 2", text)
    assert "Robustness Not measured. It is taken at level 2" in text
    assert "Pretraining dataundeclared" in text
    assert "One run gives no verdict." in text


def test_an_entrys_page_is_its_factsheet():
    fused = result("fused", 0.8, modality="fusion", pretraining_data="Some web pages", paper="https://example.org/p")
    files = rendered([fused, *baselines()])
    page, sheet = Page(files["entries/fused.html"]), fused.sheet
    figures = [
        sheet.scores["macro_f1"].mean,
        sheet.robustness.retained["drop_node"]["0.8"].mean,
        sheet.fairness.attributes["degree"].groups["low"].score,
    ]
    for text in (*(f"{100 * each:.1f}" for each in figures), "Some web pages", "not sandboxed", "outside CI"):
        assert text in page.text
    assert sheet.provenance.command in page.text
    assert {"https://example.org/p", "../entries/gat.html#node-citeseer"} <= set(page.links)
    assert Factsheet.model_validate_json(files["factsheets/fused/node-citeseer.json"]) == sheet


def test_a_result_of_another_version_of_the_entry_is_marked():
    for version, marks in (("", 0), ("2", 1)):
        page = rendered([result("a", dataset="cora"), result("a", version=version)])["entries/a.html"]
        assert page.count(b"another version of the entry") == marks


def test_the_front_page_names_entries_that_a_suite_leaves_out():
    results = [*baselines(dataset="cora"), *baselines(), result("half")]
    assert "Not complete on this suite: half." in Page(rendered(results)["index.html"]).text


def test_a_suite_may_have_one_dataset(monkeypatch):
    monkeypatch.setitem(SUITES, "single", ("citeseer",))
    only = result("a")
    text = Page(rendered([only])["index.html"]).text
    assert "Suite single" in text
    assert f"{100 * only.sheet.scores['accuracy'].mean:.1f} ±" in text


def test_svg_and_json_files_are_well_formed_whatever_the_titles():
    files = rendered([result("a", 0.9, title=HOSTILE), *baselines()])
    assert "node · citeseer · rank 1 of 4" in "".join(ElementTree.fromstring(files["badges/a.svg"]).itertext())
    assert json.loads(files["downloads/tagboard.json"])["boards"][0]["rows"][0]["title"] == HOSTILE
    assert json.loads(files["schemas/manifest.schema.json"])["title"] == "Manifest"


def test_addresses_appear_only_when_they_are_given():
    results = [result("a", facts={"sources": []})]
    pages = [Page(content) for name, content in rendered(results).items() if name.endswith(".html")]
    assert [link for page in pages for link in page.links if "//" in link] == []
    files = rendered(results, "https://example.org/code", "https://example.org/site")
    entry = Page(files["entries/a.html"])
    assert "https://example.org/code/tree/HEAD/submissions/a" in entry.links
    assert "](https://example.org/site/badges/a.svg)](https://example.org/site/entries/a.html)" in entry.text
    assert "url    = {https://example.org/site}," in Page(files["downloads.html"]).text


def test_the_repository_must_be_a_web_address(tmp_path):
    with pytest.raises(TagboardError, match="http or https"):
        build_site([], tmp_path, repository="javascript:alert(1)")
    assert list(tmp_path.iterdir()) == []
