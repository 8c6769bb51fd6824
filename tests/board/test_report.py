import csv
import io
import json
import re
import subprocess
from dataclasses import replace

import click
import pytest
from markdown_it import MarkdownIt

from support import program
from support.results import HOSTILE, baselines, crowd, result
from tagboard.board.layout import latex_text
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.report import report
from tagboard.measures.measure import Subject
from tagboard.results.assembly import assemble

FORMS = ["table", "markdown", "csv", "json", "latex"]
TITLES = [
    HOSTILE,
    "=1+1",
    "@SUM(A1)",
    "\t-2",
    "::error::x",
    "##[error]x",
    "[a](http://b.c) www.d.e **f** `g` \\ \x1b[2J",
]


@pytest.fixture(scope="module")
def leaderboard():
    return Leaderboard([result("fused", 0.8, modality="fusion"), *baselines(), result("quick", 0.3, level=1, runs=1)])


@pytest.fixture(scope="module")
def hostile():
    return Leaderboard(
        result(f"entry-{index}", 0.9 - index / 10, title=title, family=title, modality="fusion")
        for index, title in enumerate(TITLES)
    )


@pytest.mark.parametrize("form", ["table", "markdown", "latex"])
def test_people_get_score_gain_verdict_baseline_and_profile(leaderboard, form):
    fused, gat = (leaderboard.boards[0].by_name[name].sheet.scores["accuracy"].mean for name in ("fused", "gat"))
    text = click.unstyle(report(leaderboard, form))
    assert re.search(rf"(?i)1\W+1\W+2\W+fused\W+{100 * fused:.1f}", text)
    assert re.search(rf"(?i)fused\W+{100 * fused:.1f} [^+]+\+{100 * (fused - gat):.1f}.*gain\W+gat", text)
    assert "GTCE" in text
    assert re.search(r"(?i)quick(\W+n/a){6}", text)


def test_csv_and_json_hold_the_same_unrounded_figures(leaderboard):
    lines = list(csv.DictReader(io.StringIO(report(leaderboard, "csv"))))
    rows = json.loads(report(leaderboard, "json"))["boards"][0]["rows"]
    sheets = [row.sheet for row in leaderboard.boards[0].rows]
    assert [float(line["accuracy"]) for line in lines] == [sheet.scores["accuracy"].mean for sheet in sheets]
    assert [(int(line["rank"]), line["entry"]) for line in lines] == [(row["rank"], row["entry"]) for row in rows]
    fusion = rows[0]["fusion"]
    assert (lines[0]["verdict"], lines[0]["strongest_baseline"]) == (fusion["verdict"], "gat") == ("gain", "gat")
    assert float(lines[0]["delta_ssp"]) == fusion["profile"]["ssp"]
    assert [float(lines[0][f"delta_ssp_{side}"]) for side in ("low", "high")] == fusion["intervals"]["ssp"]


def test_what_is_missing_is_never_zero(leaderboard):
    line = list(csv.DictReader(io.StringIO(report(leaderboard, "csv"))))[-1]
    row = json.loads(report(leaderboard, "json"))["boards"][0]["rows"][-1]
    assert (line["mcr"], line["accuracy_std"], row["measures"]["mcr"]) == ("", "", None)
    assert "--level 2" in row["not_measured"]["mcr"]


def test_time_is_from_raw_text_with_the_cached_figure_beside_it(leaderboard):
    text = report(leaderboard, "table")
    assert re.search(r"sbert .* 12 s +3 s\b", text)
    assert re.search(r"gat .* 3 s +3 s\b", text)
    assert (
        json.loads(report(leaderboard, "json"))["boards"][0]["rows"][0]["cost"]["memory_bytes_from_text"] == 600 * 2**20
    )


def test_any_cutoff_is_a_column():
    leaderboard = Leaderboard([result("a", task="link", metrics=["mrr_edge", "hits@100", "hits@7"])])
    assert re.search(r"MRR +Hits@7 +Hits@100", report(leaderboard, "table"))
    assert float(next(csv.DictReader(io.StringIO(report(leaderboard, "csv"))))["hits@7"]) > 0.5


def test_tables_say_where_labels_or_negatives_run_short():
    short = {"labels_per_class": {"ant": 20, "bee": 7}, "unfilled_classes": ["bee"]}
    results = [
        result("a", 0.8, setting="20-shot", split=short),
        result("a", 0.6, setting="5-shot"),
        result("b", 0.4, setting="zero-shot"),
        result("a", task="link", split={"negatives_per_edge": 38}),
    ]
    text = report(Leaderboard(results), "table")
    assert "Not every class has the labels that 20-shot asks for: bee has 7." in text
    both = [result("a", dataset="cora", setting="20-shot"), results[0]]
    assert "citeseer: Not every class" in report(Leaderboard(both), "table").split("\n\n")[0]
    assert "ranked against only 38 negatives" in text
    twenty, five = (f"{100 * each.sheet.scores['accuracy'].mean:.1f}" for each in results[:2])
    assert re.search(rf"Entry +0 +5 +20 \(short\).*\n.*\n +a +n/a +{five} ± \S+ +{twenty} ±", text)


def test_variants_show_validation_beside_test_and_validation_picks():
    def variant(name, skill, validation):
        found = result(name, skill)
        finished = [
            replace(each, run=each.run.model_copy(update={"validation": validation})) for each in found.finished
        ]
        return replace(found, sheet=assemble(Subject.of(found.sheet), finished, found.sheet.outcomes))

    text = click.unstyle(report(Leaderboard([variant("a@x=1", 0.9, 0.5), variant("a@x=2", 0.7, 0.6)]), "table"))
    assert re.search(r"> a@x=2 +60.0 ± 0.0 +[\d. ±]+picked on validation.*\n +a@x=1 +50.0 ± 0.0 [^p]+\n", text)


def test_a_transfer_to_a_dataset_without_a_board_is_still_reported():
    source = result("a", dataset="cora", transfer={"citeseer": 0.5})
    score = f"{100 * source.sheet.transfer['citeseer'].mean:.1f}"
    assert re.search(rf"a +citeseer +Accuracy +{score}", report(Leaderboard([source]), "table"))


@pytest.mark.parametrize("form", FORMS)
def test_no_format_can_steer_a_terminal_or_a_job_log(hostile, form):
    text = click.unstyle(report(hostile, form)) if form == "table" else report(hostile, form)
    assert not re.search(r"\x1b|##\[|^\s*::", text, re.MULTILINE)


def test_titles_stay_text_in_json(hostile):
    assert [row["title"] for row in json.loads(report(hostile, "json"))["boards"][0]["rows"]] == TITLES


def test_titles_stay_text_in_a_spreadsheet(hostile):
    lines = list(csv.DictReader(io.StringIO(report(hostile, "csv"))))
    assert (
        [line["title"] for line in lines[1:4]]
        == [line["family"] for line in lines[1:4]]
        == ["'=1+1", "'@SUM(A1)", "'-2"]
    )
    assert len(lines) == len(TITLES)


def test_titles_stay_text_in_markdown(hostile):
    tokens = MarkdownIt("commonmark").enable("table").parse(report(hostile, "markdown"))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for cell in cells for child in cell} == {"text"}
    texts = {"".join(child.content for child in cell) for cell in cells}
    assert HOSTILE.replace("\n", " ").replace("@", "@\u2060") in texts


def test_latex_compiles_holds_cost_and_fits_the_page(hostile, tmp_path):
    many = Leaderboard(crowd(60, datasets=[f"graph_{index}" for index in range(2)], tasks=["link"], queries=60))
    tables = [report(many, "latex"), report(hostile, "latex"), report(many, "latex", columns=["score", "time"])]
    assert all("Time" in each for each in tables)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text("\n".join([preamble, "\\clearpage\n".join(tables), r"\end{document}"]))
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(
        r"Overfull.*|Float too large.*|Missing character.*", (tmp_path / "paper.log").read_text("latin-1")
    )


def test_titles_stay_text_in_latex(hostile):
    assert latex_text(r"[a_b & 5%] \x{y}$#") == r"{[}a\_b \& 5\%] \textbackslash{}x\{y\}\$\#"
    text = report(hostile, "latex")
    assert text.isascii()
    for columns, body in re.findall(r"\\begin\{tabular\}\{(\w+)\}(.*?)\\end\{tabular\}", text, re.DOTALL):
        rows = [line for line in body.splitlines() if line.endswith(r"\\")]
        assert [len(re.findall(r"(?<!\\)&", row)) + 1 for row in rows] == [len(columns)] * (len(TITLES) + 1)
