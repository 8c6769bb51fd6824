"""The whole leaderboard in one format."""

from tagboard.board.exports import as_csv, as_json
from tagboard.board.layout import as_latex, as_markdown, as_text
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.tables import report_tables

LATEX_PREFACE = "% Needs \\usepackage{booktabs,graphicx}\n"


def report(leaderboard: Leaderboard, form: str) -> str:
    """`form` is table, markdown, csv, json or latex."""
    if form == "json":
        return as_json(leaderboard.boards, leaderboard.suites)
    if form == "csv":
        return as_csv(leaderboard.boards)
    lay_out = {"table": as_text, "markdown": as_markdown, "latex": as_latex}[form]
    text = "\n".join(map(lay_out, report_tables(leaderboard, titles=form != "table")))
    return LATEX_PREFACE + text if form == "latex" else text
