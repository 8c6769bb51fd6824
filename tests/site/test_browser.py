"""The site in Chromium. Each page fails its test on a console error, a missing file or an outside request."""

import csv
import json
from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe

from support.browser import chromium, served, watched_page
from support.results import HOSTILE, baselines, crowd, result
from tagboard.site.build import build_site

BOARD, COMPARE, CROWDED = "boards/node-citeseer.html", "compare/node-citeseer.html", "boards/link-crowded.html"
PAGES = [
    "index.html",
    BOARD,
    "suites/node-core.html?view=graphs",
    f"{COMPARE}?entries=fused,odd,gcn",
    "entries.html",
    "entries/odd.html",
    "factsheets/odd/node-citeseer.html",
    "datasets.html",
    "datasets/citeseer.html",
    "verdicts.html",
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
    facts = dict.fromkeys(("title", "description", "credit", "license"), HOSTILE) | {"repairs": [HOSTILE]}
    fused = {"modality": "fusion", "family": "cascade", "encoders": {"text": {"model": "made-up/encoder-large"}}}
    results = [
        result("fused", 0.9, seconds=2, facts=facts, **fused),
        result("fused", 0.8, dataset="cora", **fused),
        result("odd", 0.8, modality="fusion", authors=[HOSTILE], seconds=0.1, loss=0.4, **free_text),
        *baselines(family="reference"),
        *baselines(family="reference", dataset="cora", transfer={"citeseer": 0.4}),
        result("quick", 0.3, modality="structure", level=1, runs=1),
    ]
    folder = tmp_path_factory.mktemp("pages") / "project"
    build_site(results, folder)
    return folder


@pytest.fixture(scope="module")
def site(folder):
    with served(folder) as address:
        yield address


@pytest.fixture(scope="module")
def tab(browser, site):
    """One for all the tests: a new one costs more than most of them."""
    with watched_page(browser, site, base_url=site) as (page, faults):
        yield page, faults


@pytest.fixture
def page(tab):
    page, faults = tab
    faults.clear()
    page.set_viewport_size(WIDE)
    page.emulate_media(color_scheme="light")
    yield page
    assert not faults, faults


def shown(page, selector="#board tr[data-entry]"):
    return page.locator(f"{selector}:visible").evaluate_all("rows => rows.map(row => row.dataset.entry)")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path().read_text(encoding="utf-8")


def test_sorting_keeps_missing_values_last_and_its_state_in_the_address(page):
    page.goto(f"{BOARD}?view=cost")
    inference = page.get_by_role("button", name="Against a GCN")
    inference.click()
    assert shown(page) == ["gat", "gcn", "sbert", "odd", "fused", "quick"]
    inference.click()
    assert page.url.endswith("&sort=inference&order=desc")
    assert shown(page) == ["fused", "odd", "gat", "gcn", "sbert", "quick"]
    page.get_by_role("button", name="Measures").click()
    page.get_by_role("button", name="MCR").click()
    page.reload()
    assert shown(page)[-2:] == ["odd", "quick"]
    assert page.locator("th[aria-sort=ascending]").is_visible()
    assert inference.is_hidden()
    page.get_by_role("button", name="Entry").click()
    assert shown(page) == ["odd", "fused", "gat", "gcn", "quick", "sbert"]


def test_search_and_filters_combine(page):
    page.goto(f"{BOARD}?family=reference&sort=constructor&order=constructor&view=x&plot=y&encoder=none&pick=x")
    assert shown(page) == ["gat", "gcn", "sbert"]
    page.get_by_label("Modality").select_option("GNN")
    page.get_by_label("Search").fill(" GA ")
    assert shown(page) == shown(page, ".mark:not(.dimmed)") == ["gat"]
    assert page.get_by_role("status").inner_text() == "1 of 6 entries"
    page.get_by_label("Search").fill("nothing like it")
    page.get_by_role("button", name="Clear the filters").click()
    assert shown(page) == BY_RANK
    page.get_by_role("combobox", name="Encoder").select_option("encoder-small")
    assert shown(page) == ["odd", "sbert"]


def test_back_and_forward_bring_back_each_view_of_a_board(page):
    def view():
        values = page.locator(".controls [name]").evaluate_all("fields => fields.map(field => field.value)")
        return page.url, shown(page), values, page.locator("[aria-pressed=true]").all_inner_texts()

    page.goto(BOARD)
    views = [view()]
    for step in (
        lambda: page.get_by_label("Family").select_option("reference"),
        page.get_by_role("link", name="Plot").click,
        lambda: page.get_by_label("Search").press_sequentially("gc"),  # one step, not two
        page.get_by_role("button", name="Cost", exact=True).click,
    ):
        step()
        views.append(view())
    assert [rows for _, rows, *_ in views] == [BY_RANK, *[["gat", "gcn", "sbert"]] * 2, ["gcn"], ["gcn"]]
    page.locator("#board").get_by_role("link", name="GCN").click()
    page.wait_for_url("**/factsheets/gcn/*")
    for earlier in reversed(views):
        page.go_back()
        assert view() == earlier
    for later in views[1:]:
        page.go_forward()
        assert view() == later


def test_picked_entries_are_compared_and_back_keeps_the_pickers_and_the_view_together(page):
    def view():
        picks = page.locator("#picker select").evaluate_all("fields => fields.map(field => field.value)")
        return list(filter(None, picks)), shown(page, ".card:not(#profiles) tr[data-entry]")

    page.goto(BOARD)
    for name in ("gcn", "gat", "fused", "odd"):
        page.get_by_label(f"Compare {name}").check()
    assert page.get_by_label("Compare sbert").is_disabled()
    page.get_by_role("link", name="Compare 4 picked").click()
    page.wait_for_url("**/compare/*")
    assert page.locator(".pairs li").count() == 6
    page.get_by_label("Fourth").select_option("")
    page.get_by_label("Second").select_option("sbert")
    assert view() == (["fused", "sbert", "gat"], ["fused", "gat", "sbert"])
    assert "A trade-off: fused is better on SSP; gat on FOR." in page.locator(".pairs").inner_text()
    page.get_by_role("link", name="cora").click()
    page.wait_for_url("**/node-cora.html?entries=fused,sbert,gat")
    page.go_back()
    assert view() == (["fused", "sbert", "gat"], ["fused", "gat", "sbert"])
    page.go_back()
    assert view() == (BY_RANK[:3],) * 2
    page.go_back()
    assert view() == (BY_RANK[:4],) * 2
    page.go_back()
    assert page.locator("#board input:checked").count() == 4

    page.goto(f"{COMPARE}?entries=sbert,gat,gone")
    assert "gat dominates" in page.locator(".pairs").inner_text()
    assert page.get_by_role("status").inner_text() == "Not on this board: gone."
    assert page.locator("#profiles").is_hidden()


def test_a_download_holds_what_is_shown_or_says_that_it_is_the_whole_board(page):
    page.goto(f"{BOARD}?family=reference&sort=rank&order=desc")
    part = list(csv.DictReader(downloaded(page, page.get_by_role("link", name="CSV of the 3 shown")).splitlines()))
    links = page.locator(".pills", has_text="The whole board, unfiltered")
    whole = list(csv.DictReader(downloaded(page, links.get_by_text("CSV")).splitlines()))
    assert [line["entry"] for line in whole] == BY_RANK
    assert part == whole[4:1:-1]
    rows = json.loads(downloaded(page, links.get_by_text("JSON")))["boards"][0]["rows"]
    assert [row["entry"] for row in rows] == BY_RANK


def test_the_keyboard_alone_leads_from_the_front_page_through_a_plot_to_a_factsheet(page):
    def tab_to(selector):
        for _ in range(80):
            press(page, "Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    page.goto("index.html")
    press(page, "Tab", "Enter")  # the skip link
    tab_to(f"a[href='{BOARD}']")
    press(page, "Enter")
    page.wait_for_url(f"**/{BOARD}")
    page.goto(f"{BOARD}?view=cost&plot=parameters")
    press(page, "Tab", "Enter")
    assert page.locator("[aria-pressed=true]").all_inner_texts() == ["Cost", "Parameters"]
    tab_to("a[href='#costs']")
    tab_to("[data-key=rank] button")
    press(page, "Space", "Tab", "Shift+Tab", "Enter")
    assert (shown(page), "order=asc" in page.url) == (BY_RANK, True)
    tab_to("input[value=fused]")
    press(page, "Space")
    assert page.locator("#compare").inner_text() == "Compare 1 picked"
    tab_to(".plot")
    press(page, "ArrowRight", "ArrowLeft")
    assert page.locator(".readout:visible").inner_text().startswith("FUSED: Accuracy")
    press(page, "Enter")
    page.wait_for_url("**/factsheets/fused/node-citeseer.html")


def test_on_a_phone_every_column_can_be_read_and_sorted_without_scrolling_sideways(page):
    page.set_viewport_size(PHONE)
    page.goto("index.html")
    assert page.locator("#answers tbody tr:visible").count() == 1
    page.get_by_role("button", name="By graph").click()
    assert page.locator("#answers tbody tr:visible").count() == 3
    page.go_back()
    assert page.locator("#answers tbody tr:visible").count() == 1
    page.goto(BOARD)
    for view in ("Metrics", "Measures", "Gains", "Cost"):
        page.get_by_role("button", name=view, exact=True).click()
        assert page.evaluate(OVERFLOWING) == [], view
    page.get_by_role("button", name="Parameters").first.click()
    assert shown(page)[-2:] == ["fused", "quick"]
    names = page.locator("#board [data-entry=fused] td.num:visible").evaluate_all(
        "cells => cells.map(cell => getComputedStyle(cell, '::before').content)"
    )
    assert {'"Fit from raw text"', '"Memory"', '"Parameters"'} <= set(names)


# What is wider than its box, or than the screen. Prose may scroll its tables and code.
OVERFLOWING = """() => [...document.querySelectorAll("html, main :is(.scroll, .card, th, td.num)")]
    .filter(part => part.scrollWidth > part.clientWidth + 1 && part.clientWidth && !part.closest(".prose"))
    .map(part => part.outerHTML.slice(0, 200))"""
# Controls that cannot take the keyboard's focus.
UNREACHABLE = """() => [...document.querySelectorAll("a:not(.mark), button, input, select, summary, .plot")]
    .filter(part => part.checkVisibility() && (part.focus(), part.tabIndex < 0 || document.activeElement !== part))
    .map(part => part.outerHTML.slice(0, 200))"""


@pytest.mark.parametrize(("size", "scheme"), [(WIDE, "light"), (PHONE, "dark")])
def test_every_kind_of_page_fits_is_accessible_and_keeps_text_as_text(page, size, scheme):
    page.set_viewport_size(size)
    page.emulate_media(color_scheme=scheme)
    # Rules that turn on neither size nor colour need only one pass.
    rules = ["color-contrast", "target-size", "scrollable-region-focusable"] if size == PHONE else ["wcag2a", "wcag2aa"]
    axe, with_odd_text = Axe(), []
    for name in PAGES:
        page.goto(name)
        findings = axe.run(page, options={"runOnly": rules, "resultTypes": ["violations"]}).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in findings] == [], name
        assert [page.evaluate(each) for each in (OVERFLOWING, UNREACHABLE, "window.ran")] == [[], [], None], name
        if " ".join(HOSTILE.split()) in page.get_by_role("main").inner_text():
            with_odd_text.append(name)
    assert with_odd_text == [BOARD, *PAGES[3:9]]


def test_a_long_badge_fits_a_phone(browser, tmp_path):
    build_site(
        [result(name, 0.8, dataset="a-graph-whose-name-is-longer-than-usual") for name in ("one", "other")], tmp_path
    )
    with watched_page(browser, tmp_path.as_uri(), viewport=PHONE) as (page, _):
        page.goto((tmp_path / "entries/one.html").as_uri())
        assert page.locator("main img").evaluate("badge => badge.naturalWidth") > PHONE["width"]
        assert page.evaluate(OVERFLOWING) == []


def test_tables_are_whole_without_javascript(browser, site):
    with watched_page(browser, site, base_url=site, java_script_enabled=False) as (page, faults):
        page.goto(BOARD)
        assert page.locator("#board tbody tr:visible").count() == len(BY_RANK)
        assert page.locator("#board td:not(.pick)").count() == page.locator("#board td:visible").count()
        assert page.locator("button:visible, input:visible, select:visible").count() == 0
        assert not faults


def test_from_files_a_board_of_fifty_filters_downloads_and_has_a_plot_that_can_be_read(browser, tmp_path):
    build_site(crowd(50, datasets=["crowded"], tasks=["link"], queries=40), tmp_path)
    with watched_page(browser, tmp_path.as_uri(), has_touch=True) as (page, faults):
        page.goto((tmp_path / CROWDED).as_uri() + "?plot=cold")
        for size, most in ((WIDE, 14), (PHONE, 8)):
            page.set_viewport_size(size)
            measure = "parts => parts.map(part => part.getBBox()).map(({x, y, width, height}) => [x, y, width, height])"
            labels, dots = (page.locator(f".mark .{part}:visible").evaluate_all(measure) for part in ("label", "dot"))
            assert len(dots) == 50
            assert 2 <= len(labels) <= most
            for first, second in [*combinations(labels, 2), *((label, dot) for label in labels for dot in dots)]:
                overlaps = [
                    min(first[axis] + first[axis + 2], second[axis] + second[axis + 2]) - max(first[axis], second[axis])
                    for axis in (0, 1)
                ]
                assert min(overlaps) < 1, (first, second)
        nameless = page.locator(".mark.minor:visible").last
        nameless.tap(force=True)
        assert page.locator(".readout:visible").inner_text().startswith(nameless.get_attribute("data-entry").upper())
        page.get_by_label("Search").fill("sbert")
        assert (shown(page), page.url.endswith("&q=sbert")) == (["sbert"], True)
        assert len(downloaded(page, page.get_by_role("link", name="CSV of the 1 shown")).splitlines()) == 2
        assert not faults
