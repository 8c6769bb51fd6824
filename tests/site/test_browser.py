"""The site in Chromium. Each page fails its test on a console error, a missing file or an outside request."""

import csv
import json
from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe

from support.browser import chromium, served, watched_page
from support.results import HOSTILE, baselines, crowd, result
from tagboard.site.build import build_site

BOARD, COMPARE = "boards/node-citeseer.html", "compare/node-citeseer.html"
PAGES = [
    "index.html",
    BOARD,
    f"{COMPARE}?entries=fused,odd,gcn",
    "entries.html",
    "entries/odd.html",
    "entries/quick.html",
    "datasets.html",
    "datasets/citeseer.html",
    "method.html",
    "downloads.html",
]
WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
BY_RANK = ["fused", "odd", "gat", "gcn", "sbert", "quick"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    free_text = dict.fromkeys(("title", "description", "family", "license", "pretraining_data"), HOSTILE)
    facts = dict.fromkeys(("title", "description", "credit"), HOSTILE) | {"repairs": [HOSTILE]}
    other_encoder = {"text": {"model": "made-up/encoder-large"}}
    results = [
        result("fused", 0.9, modality="fusion", family="cascade", encoders=other_encoder, seconds=2, facts=facts),
        result("odd", 0.8, modality="fusion", authors=[HOSTILE], seconds=0.1, loss=0.4, **free_text),
        *baselines(family="reference"),
        result("quick", 0.3, modality="structure", level=1, runs=1),
        result("gcn", dataset="cora", transfer={"citeseer": 0.4}),
    ]
    folder = tmp_path_factory.mktemp("pages") / "project"
    build_site(results, folder)
    return folder


@pytest.fixture(scope="module")
def home(folder):
    with served(folder) as address:
        yield address


@pytest.fixture
def page(browser, home):
    with watched_page(browser, home, base_url=home, viewport=WIDE) as page:
        yield page


def shown(page, selector="#board tr[data-entry]"):
    return page.locator(f"{selector}:visible").evaluate_all("rows => rows.map(row => row.dataset.entry)")


def test_sorting_keeps_missing_values_last_and_its_state_in_the_address(page):
    page.goto(BOARD)
    assert shown(page) == BY_RANK
    inference = page.get_by_role("button", name="Inference cold")
    inference.click()
    assert shown(page) == ["gat", "gcn", "sbert", "odd", "fused", "quick"]
    inference.click()
    assert page.url.endswith("?sort=inference&order=desc")
    page.reload()
    assert shown(page) == ["fused", "odd", "gat", "gcn", "sbert", "quick"]
    page.get_by_role("button", name="Measures").click()
    page.get_by_role("button", name="MCR").click()
    page.reload()
    assert shown(page)[-2:] == ["odd", "quick"]
    assert page.locator("th[aria-sort=ascending]").is_visible()
    assert inference.is_hidden()
    page.get_by_role("button", name="Entry").click()
    assert shown(page) == ["odd", "fused", "gat", "gcn", "quick", "sbert"]


def test_search_and_filters_combine_and_survive_a_reload(page):
    page.goto(BOARD)
    page.get_by_label("Family").select_option("reference")
    assert shown(page) == ["gat", "gcn", "sbert"]
    page.get_by_label("Modality").select_option("GNN")
    page.get_by_label("Search").fill(" GA ")
    page.reload()
    assert shown(page) == shown(page, ".mark:not(.dimmed)") == ["gat"]
    assert page.get_by_role("status").inner_text() == "1 of 6 entries"
    page.get_by_label("Search").fill("nothing like it")
    page.get_by_role("button", name="Clear the filters").click()
    assert (shown(page), "?" in page.url) == (BY_RANK, False)
    page.get_by_role("combobox", name="Encoder").select_option("encoder-small")
    assert shown(page) == ["odd", "sbert"]
    page.goto(f"{BOARD}?modality=none&sort=constructor&order=up&view=x&plot=y")
    assert shown(page) == BY_RANK


def test_entries_picked_on_the_board_are_compared(page, folder):
    page.goto(BOARD)
    for name in ("gcn", "gat", "fused", "odd"):
        page.get_by_label(f"Compare {name}").check()
    assert page.get_by_label("Compare sbert").is_disabled()
    page.get_by_role("link", name="Compare 4 picked").click()
    page.wait_for_url("**/compare/*")
    assert page.locator(".pairs li").count() == 6
    assert shown(page, ".series") == ["fused", "odd", "gat", "gcn", "fused", "odd"]
    for place in ("Second", "Fourth"):
        page.get_by_label(place).select_option("")
    page.reload()
    fusion = json.loads((folder / "downloads/node-citeseer.json").read_text())["boards"][0]["rows"][0]["fusion"]
    low, high = fusion["intervals"]["ssp"]
    text = " ".join(page.locator(".pairs").inner_text().replace("−", "-").split())
    assert text.startswith(
        f"fused minus gat {100 * fusion['profile']['ssp']:+.1f} [{100 * low:+.1f}, {100 * high:+.1f}]"
    )
    assert "A trade-off: fused is better on SSP; gat on FOR." in text

    page.goto(f"{COMPARE}?entries=sbert,gat,gone")
    assert "gat dominates" in page.locator(".pairs").inner_text()
    assert page.get_by_role("status").inner_text() == "Not on this board: gone."
    assert page.locator("#profiles").is_hidden()


def test_downloads(page):
    page.goto(BOARD)
    texts = {}
    for name in ("CSV", "JSON", "LaTeX"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        texts[download.value.suggested_filename] = download.value.path().read_text(encoding="utf-8")
    assert [line["entry"] for line in csv.DictReader(texts["node-citeseer.csv"].splitlines())] == BY_RANK
    assert [row["entry"] for row in json.loads(texts["node-citeseer.json"])["boards"][0]["rows"]] == BY_RANK
    assert r"\begin{tabular}" in texts["node-citeseer.tex"]


def test_the_site_works_from_files(browser, folder):
    with watched_page(browser, folder.as_uri(), viewport=WIDE) as page:
        page.goto((folder / BOARD).as_uri())
        page.get_by_label("Search").fill("gcn")
        assert (shown(page), page.url.endswith("?q=gcn")) == (["gcn"], True)
        page.locator("#board").get_by_role("link", name="GCN").click()
        page.wait_for_url("**/entries/*")
        assert page.locator(".result h2:visible").all_inner_texts() == ["Node classification on citeseer"]
        page.locator(".tabs").get_by_role("link", name="cora").click()
        assert page.locator(".result h2:visible").all_inner_texts() == ["Node classification on cora"]
        page.get_by_role("main").get_by_role("link", name="Compare").click()
        page.wait_for_url("**/compare/*")
        assert page.get_by_role("status").inner_text() == "This board has only one entry."


def test_tables_are_whole_without_javascript(browser, home):
    with watched_page(browser, home, base_url=home, java_script_enabled=False) as page:
        page.goto(BOARD)
        assert page.locator("#board tbody tr:visible").count() == len(BY_RANK)
        assert page.locator("#board td:not(.pick)").count() == page.locator("#board td:visible").count()
        assert page.locator("button:visible, input:visible, select:visible").count() == 0
        page.goto("entries/gcn.html")
        assert page.locator(".result:visible").count() == 2


@pytest.mark.parametrize(("size", "scheme"), [(WIDE, "light"), (PHONE, "dark")])
def test_every_kind_of_page_fits_is_accessible_and_keeps_text_as_text(page, size, scheme):
    page.set_viewport_size(size)
    page.emulate_media(color_scheme=scheme)
    axe, with_odd_text = Axe(), []
    for name in PAGES:
        page.goto(name)
        assert page.evaluate("[document.documentElement.scrollWidth, window.ran]") == [size["width"], None], name
        findings = axe.run(page).response["violations"]
        serious = [
            (each["id"], each["nodes"][0]["html"]) for each in findings if each["impact"] in ("serious", "critical")
        ]
        assert not serious, name
        if " ".join(HOSTILE.split()) in page.get_by_role("main").inner_text():
            with_odd_text.append(name)
    assert set(PAGES) - set(with_odd_text) == {"entries/quick.html", "method.html", "downloads.html"}


def test_fifty_entries_fold_and_their_labels_do_not_collide(browser, tmp_path):
    build_site(crowd(50, datasets=["cora"], tasks=["link"], queries=100), tmp_path)
    with watched_page(browser, tmp_path.as_uri()) as page:
        page.goto((tmp_path / "index.html").as_uri())
        assert page.locator("tbody tr:visible").count() == 10
        page.get_by_role("button", name="Show all 50 entries").click()
        assert page.locator("tbody tr:visible").count() == 50
        page.goto((tmp_path / "boards/link-cora.html").as_uri())
        for size, fewest in ((WIDE, 45), (PHONE, 10)):
            page.set_viewport_size(size)
            measure = "parts => parts.map(part => part.getBBox()).map(({x, y, width, height}) => [x, y, width, height])"
            labels, dots = (page.locator(f".mark .{part}:visible").evaluate_all(measure) for part in ("label", "dot"))
            assert len(dots) == 50
            assert len(labels) >= fewest
            for first, second in [*combinations(labels, 2), *((label, dot) for label in labels for dot in dots)]:
                overlaps = [
                    min(first[axis] + first[axis + 2], second[axis] + second[axis + 2]) - max(first[axis], second[axis])
                    for axis in (0, 1)
                ]
                assert min(overlaps) < 1, (first, second)
