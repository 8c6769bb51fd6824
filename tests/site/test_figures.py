"""What the pages print, held against the factsheets' JSON with none of the code that printed it."""

import json
import re
from statistics import fmean

import pytest

from support.pages import every_problem, parsed, rendered, text
from support.results import baselines, result
from tagboard.board.leaderboard import read_results
from tagboard.paths import bundled

SECONDS = {"µs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600}
NUMBER = r"[+-]?\d+(?:\.\d+)?"


@pytest.fixture(scope="module", params=["made up", "published"])
def site(request):
    if request.param == "made up":
        results = every_problem(["cora", "citeseer"], queries=100)
    else:
        published = bundled("leaderboard/results")
        results = read_results([*published.glob("*/cora/node.json"), *published.glob("*/arxiv-titles/link.json")])
    files = rendered(results)
    pages = {name: parsed(content) for name, content in files.items() if name.endswith(".html")}
    return pages, {name: json.loads(files[name]) for name in files if re.fullmatch(r"factsheets/.*json", name)}


def sheet_behind(sheets, link):
    return sheets[link.get("href").removeprefix("../").replace(".html", ".json")]


def percent(sheet):
    return 100 * sheet["scores"][sheet["headline"]]["mean"]


def numbers(said):
    return [float(each) for each in re.findall(NUMBER, said)]


def times(said):
    return [
        float(size.replace(",", "")) * SECONDS[unit] for size, unit in re.findall(r"([\d,.]+) (min|[µm]?s|h)\b", said)
    ]


def expected_times(sheet):
    """From raw text if that is known, and then cached if that differs."""
    fit, encoding = sheet["cost"]["fit_seconds"], sheet["cost"]["encoding_seconds"]
    return pytest.approx([fit + encoding, fit] if encoding else [fit], rel=0.006)


def test_boards_and_factsheets_print_each_score_and_cost(site):
    pages, sheets = site
    seen = []
    for row in (row for name in pages if "boards/" in name for row in pages[name].iterfind(".//tbody/tr[@data-entry]")):
        link = row.find("th//a")
        sheet, page = sheet_behind(sheets, link), pages[link.get("href").removeprefix("../")]
        score = sheet["scores"][sheet["headline"]]
        tiles = page.findall(".//dl[@class='tiles']//dd")
        for cell in (row.find("td[@class='num lead']"), tiles[0]):
            assert numbers(text(cell)) == pytest.approx([100 * score["mean"], 100 * score["std"]], abs=0.0501)
        for cell in (row.find("td[@data-view='scores cost']"), tiles[-1]):
            assert times(text(cell)) == expected_times(sheet)
            is_unknown = sheet["entry"]["encoders"] and sheet["cost"]["encoding_seconds"] is None
            assert ("n/a" in text(cell)) == bool(is_unknown)
        seen.append(link.get("href"))
    assert len(set(seen)) == len(sheets)


def test_a_factsheets_page_prints_its_measures(site):
    pages, sheets = site
    full = {name: sheet for name, sheet in sheets.items() if sheet["robustness"] and sheet["cost"]["overhead_interval"]}
    assert full
    for name, sheet in full.items():
        page = pages[name.replace(".json", ".html")]
        cells = {text(row).split()[0]: row.findall("td") for row in page.iterfind(".//*[@id='measures']//tbody/tr")}
        assert numbers(text(cells["MCR"][0])) == pytest.approx([100 * sheet["robustness"]["mcr"]], abs=0.0501)
        kept = [100 * each["mean"] for rates in sheet["robustness"]["retained"].values() for each in rates.values()]
        heat = [numbers(text(cell))[0] for cell in page.iterfind(".//table[@class='heat']//td")]
        assert heat == pytest.approx(kept, abs=0.0501)
        if sheet["entry"]["modality"] == "fusion":
            low, high = sheet["cost"]["overhead_interval"]
            assert numbers(text(cells["FOR"][2])) == pytest.approx([-high, -low], rel=0.006, abs=0.006)


def test_the_front_page_names_each_lines_best_entry_with_its_score_and_cost(site):
    pages, sheets = site
    lines = pages["index.html"].findall(".//*[@id='answers']/tbody/tr")
    assert len(lines) >= 2
    for line in lines:
        table = pages[line.find("th/a").get("href")].find(".//*[@id='board']")
        entries = [
            [sheet_behind(sheets, link) for link in row.iterfind(".//a") if "factsheets/" in link.get("href")]
            for row in table.iterfind("tbody/tr")
        ]
        without = [own for own in entries if not own[0]["entry"]["encoders"] and not own[0]["entry"]["downloads"]]
        for cell, field in zip(line.findall("td"), (entries, without), strict=False):
            if field:
                best = max(field, key=lambda own: fmean(map(percent, own)))
                assert text(cell.find("a")) == best[0]["entry"]["name"]
                assert numbers(text(cell.find("small/b"))) == pytest.approx([fmean(map(percent, best))], abs=0.0501)
                spent = fmean(each["cost"]["fit_seconds"] + (each["cost"]["encoding_seconds"] or 0) for each in best)
                assert times(text(cell.find("small"))) == pytest.approx([spent], rel=0.006)


def test_every_verdict_follows_from_the_interval_printed_beside_it(site):
    interval, word = rf"\[({NUMBER}), ({NUMBER})\]", "(no gain|gain|loss|unclear)"
    found = []
    for name, page in site[0].items():
        for part in (*page.iterfind(".//*[@class='fused']"), *page.iterfind(".//*[@id='answers']//td")):
            if said := re.fullmatch(rf"{NUMBER} {interval} {word}", text(part)):
                found.append((name, *said.groups()))
            elif said := re.match(rf"{word} {NUMBER} {interval}", text(part)):
                found.append((name, said[2], said[3], said[1]))
    assert {"index.html", "boards", "factsheets", "compare", "entries"} <= {name.split("/")[0] for name, *_ in found}
    for name, low, high, verdict in found:
        below = "loss" if float(high) < 0 else "no gain" if float(high) < 1 else "unclear"
        assert verdict == ("gain" if float(low) > 0 else below), (name, low, high)


def test_a_splits_parts_add_up_to_its_graph_beside_its_recipe_and_licence():
    (published,) = read_results([bundled("leaderboard/results/gcn/arxiv-titles/link.json")])
    page = parsed(rendered([published])["datasets/arxiv-titles.html"])
    card = page.find(".//*[@id='link-arxiv-titles']")
    sizes = {text(row[0]): int(text(row[-1]).replace(",", "")) for row in card.iterfind(".//tr")}
    assert sizes.pop("All edges") == sum(sizes.values()) == published.sheet.dataset.edges
    assert (sizes["Test"], sizes["Held out, not scored"]) == (2500, 50565)
    assert "hides 15% of the edges" in text(card)
    assert f"Licence {published.sheet.dataset.license}" in text(page)


def test_a_difference_is_that_of_the_means_beside_it_when_the_runs_are_unequal():
    long, short = result("long", 0.8, task="link", queries=30), result("short", 0.5, task="link", runs=2, queries=30)
    page = parsed(rendered([long, short])["compare/link-citeseer.html"])
    pair = json.loads(page.find(".//*[@id='pairs']").text)["long short"]
    ours, theirs = (100 * fmean(each.sheet.scores["mrr_edge"].runs[:2]) for each in (long, short))
    assert abs(ours - 100 * long.sheet.scores["mrr_edge"].mean) > 1
    assert numbers(pair["means"]) == pytest.approx([ours, theirs, 2], abs=0.0501)
    assert float(pair["difference"]) == pytest.approx(ours - theirs, abs=0.0501)


def test_where_an_entry_wins_is_its_lead_in_each_class_by_name():
    names = ["ants", "bees", "cats", "dogs"]
    fused, (_, rival, _) = result("fused", 0.9, modality="fusion", facts={"class_names": names}), baselines()
    page = parsed(rendered([fused, *baselines()])["factsheets/fused/node-citeseer.html"])
    leads = {text(row[0]).split()[0]: text(row[1]) for row in page.iterfind(".//*[@id='wins']//tr")}
    for label, name in enumerate(names):
        ours, theirs = (
            fmean(run.outcomes["accuracy"][run.outcomes["label"] == label].mean() for run in each.finished)
            for each in (fused, rival)
        )
        assert numbers(leads[name])[0] == pytest.approx(100 * (ours - theirs), abs=0.0501)


def test_the_label_curve_rises_with_the_scores_and_marks_a_number_that_some_class_lacks():
    short = {"unfilled_classes": ["rare"], "labels_per_class": {"rare": 7}}
    results = [result("a", 0.4, setting="5-shot"), result("a", 0.8, setting="20-shot", split=short)]
    section = parsed(rendered(results)["datasets/citeseer.html"]).find(".//*[@id='labels']")
    assert [float(text(cell.find("a"))) for cell in section.iterfind(".//tbody//td")] == pytest.approx(
        [100 * each.sheet.scores["accuracy"].mean for each in results], abs=0.0501
    )
    (left, low), (right, high) = ([float(dot.get(key)[:-1]) for key in ("cx", "cy")] for dot in section.iter("circle"))
    assert (left < right, low > high) == (True, True)
    assert "5 20*" in text(section)
