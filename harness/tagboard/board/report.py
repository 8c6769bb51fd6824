"""The whole leaderboard in one format."""

from collections.abc import Sequence

from tagboard.board.exports import as_csv, as_json
from tagboard.board.findings_page import findings_page
from tagboard.board.layout import as_markdown, as_text, latex_document
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.paper import paper_tables
from tagboard.board.tables import report_tables


def report(leaderboard: Leaderboard, form: str, entries: Sequence[str] = (), columns: Sequence[str] = ()) -> str:
    """`form` is table, markdown, csv, json, latex or findings. `entries` or `columns` ask for a paper's tables."""
    leaderboard.require(entries)
    if form == "findings":
        return findings_page(leaderboard)
    if form == "json":
        return as_json(leaderboard.boards, leaderboard.suites, entries)
    if form == "csv":
        return as_csv(leaderboard.boards, entries)
    titles = form != "table"
    if entries or columns:
        tables = paper_tables(leaderboard.boards, entries, columns, titles)
    else:
        tables = report_tables(leaderboard, titles)
    if form == "latex":
        return latex_document(tables)
    return "\n".join(map(as_markdown if form == "markdown" else as_text, tables))
