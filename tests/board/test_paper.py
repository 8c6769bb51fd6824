import re

import pytest

from support.results import baselines, result
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.paper import paper_tables
from tagboard.board.report import report
from tagboard.errors import TagboardError


@pytest.fixture(scope="module")
def leaderboard():
    entries = {"weak": (0.4, 0.001, 0.01), "best": (0.805, 1, 0.2), "close": (0.8, 0.1, 0.2), "left-out": (0.99, 1, 0)}
    return Leaderboard(
        result(name, skill, dataset=dataset, seconds=seconds, loss=loss, like="x", noise=0)
        for name, (skill, seconds, loss) in entries.items()
        for dataset in ("cora", "citeseer")
    )


def test_the_best_among_those_shown_is_marked_and_so_are_its_ties(leaderboard):
    columns = ["accuracy", "macro_f1", "mcr", "time"]
    (table,) = paper_tables(leaderboard.boards[:1], ["weak", "close", "best"], columns, titles=False)
    assert [row[0] for row in table.rows] == ["weak", "close", "best"]
    assert table.emphasis == {
        (2, 1): "best",
        (1, 1): "tied",
        (2, 2): "best",
        (1, 2): "tied",
        (0, 3): "best",
        (0, 4): "best",
    }


@pytest.mark.parametrize(
    ("form", "best", "tied"),
    [("table", r"{}\*", "{}†"), ("markdown", r"\*\*{}\*\*", "{}†"), ("latex", r"\\textbf\{{{}\}}", "{}.*dagger")],
)
def test_each_format_shows_the_marks(leaderboard, form, best, tied):
    text = report(leaderboard, form, ["best", "close"], ["score"])
    score = r"[\d.]+ \S+ [\d.]+"
    assert re.search(rf"(?im)^\W*best\W+?{best.format(score)}", text)
    assert re.search(rf"(?im)^\W*close\W+{tied.format(score)}", text)


def test_datasets_stand_side_by_side_as_long_as_they_fit(leaderboard):
    (table,) = paper_tables(leaderboard.boards, ["best"], ["score", "time"], titles=False)
    assert table.groups == {1: "cora", 2: "cora", 3: "citeseer", 4: "citeseer"}
    assert len(list(paper_tables(leaderboard.boards, [], ["score", "mcr", "fr", "cmf", "for"], titles=False))) == 2


def test_a_verdict_comes_with_the_best_entry_without_a_language_model():
    leaderboard = Leaderboard([result("fused", 0.8, modality="fusion"), result("plain", 0.9), *baselines()])
    assert "Best without a language model: plain" in report(leaderboard, "table", ["fused"])


def test_an_unknown_entry_or_column_is_an_error_with_a_suggestion(leaderboard):
    with pytest.raises(TagboardError, match=r"No results of 'bset'.*best"):
        report(leaderboard, "table", ["bset"])
    with pytest.raises(TagboardError, match=r"No column 'acuracy'.*accuracy"):
        report(leaderboard, "table", columns=["acuracy"])
