"""Lays tables out for the terminal, Markdown and LaTeX. Whatever a cell holds stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, groupby

import click

from tagboard.board.table import Table
from tagboard.progress import inert

_LATEX_PREFACE = "% Needs \\usepackage{booktabs,graphicx}\n"
# So many rows, with a caption and notes, fit a page of the article class. LaTeX holds back only so many tables.
_ROWS_A_PAGE = 30
_TABLES_IN_WAITING = 12
_TIED = "†"
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~#!$]|:(?! )|(?<=www)\.", re.IGNORECASE)
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these two would be read as arguments of the \\ before them.
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
        "Δ": r"$\Delta$",
        "†": r"$^\dagger$",
        "–": "--",
        "−": r"\ensuremath{-}",
        "µ": r"$\mu$",
    }
)


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def _headings(table: Table) -> list[str]:
    return [f"{table.groups.get(place, '')} {column}".strip() for place, column in enumerate(table.columns)]


def as_text(table: Table) -> str:
    """Never cut to the terminal's width: a number that is cut is wrong. `click.echo` drops the styles in a pipe."""
    grid = [[one_line(cell) for cell in row] for row in (_headings(table), *table.rows)]
    for column in {column for _, column in table.emphasis}:
        for row, cells in enumerate(grid, -1):
            cells[column] += {"best": "*", "tied": _TIED, None: " "}[table.emphasis.get((row, column))]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]

    def line(cells: Sequence[str]) -> str:
        columns = zip(cells, widths, table.alignment, strict=True)
        return "  ".join(
            cell.rjust(width) if side == "r" else cell.ljust(width) for cell, width, side in columns
        ).rstrip()

    lines = [click.style(one_line(table.title), bold=True)]
    if table.rows:
        lines += [f"  {line(grid[0])}", click.style(f"  {line(['-' * width for width in widths])}", dim=True)]
    for position, cells in enumerate(grid[1:]):
        lines.append(click.style(f"> {line(cells)}", bold=True) if position in table.stressed else f"  {line(cells)}")
    notes = ["* marks the best."] * bool(table.emphasis) + list(table.notes)
    return "\n".join([*lines, *(f"  {one_line(note)}" for note in notes)]) + "\n"


def markdown_text(text: str) -> str:
    """The word joiner after @ keeps GitHub from mentioning anyone."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text)).replace("@", "@&#8288;")


def as_markdown(table: Table, depth: int = 3) -> str:
    def cell(row: int, column: int, text: str) -> str:
        text, emphasis = markdown_text(text), table.emphasis.get((row, column))
        bold = text and (row in table.stressed or emphasis == "best")
        return (f"**{text}**" if bold else text) + _TIED * (emphasis == "tied")

    def line(row: int, cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell(row, column, text) for column, text in enumerate(cells)) + " |"

    lines = [f"{'#' * depth} {markdown_text(table.title)}"]
    if table.rows:
        rule = "|" + "|".join("--:" if side == "r" else ":--" for side in table.alignment) + "|"
        lines += ["", line(-1, _headings(table)), rule, *(line(*row) for row in enumerate(table.rows))]
    if table.notes:
        lines += ["", " ".join(map(markdown_text, table.notes))]
    return "\n".join(lines) + "\n"


def latex_text(text: str) -> str:
    return one_line(text).translate(_LATEX)


def latex_document(tables: Iterable[Table]) -> str:
    """To be included in a paper."""
    floats = (each for table in tables for each in _floats(table))
    return _LATEX_PREFACE + "\\clearpage\n".join(map("\n".join, batched(floats, _TABLES_IN_WAITING, strict=False)))


def _floats(table: Table) -> Iterator[str]:
    """A table that is too long goes on in further ones, and one that is too wide shrinks."""
    head = [*_latex_groups(table), _latex_line(table, -1, table.columns)]
    parts = list(batched((_latex_line(table, *row) for row in enumerate(table.rows)), _ROWS_A_PAGE, strict=False))
    for number, rows in enumerate(parts, 1):
        notes = latex_text(" ".join(table.notes)) if number == len(parts) else ""
        lines = [
            r"\begin{table}[htbp]",
            r"  \centering\small",
            rf"  \caption{{{latex_text(table.title)}{' (continued)' * (number > 1)}}}",
            r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"  \begin{{tabular}}{{{table.alignment}}}",
            *(f"    {line}" for line in (r"\toprule", *head, r"\midrule", *rows, r"\bottomrule")),
            r"  \end{tabular}}",
            *([rf"  \par\smallskip{{\footnotesize\raggedright {notes}\par}}"] if notes else []),
            "\\end{table}\n",
        ]
        yield "\n".join(lines)


def _latex_line(table: Table, row: int, cells: Sequence[str]) -> str:
    texts = []
    for column, (cell, side) in enumerate(zip(cells, table.alignment, strict=True)):
        text = latex_text(re.sub(r"(?<!\w)-", "−", cell) if side == "r" else cell)
        styles = {"best": rf"\textbf{{{text}}}", "tied": rf"{text}\rlap{{{latex_text(_TIED)}}}", None: text}
        texts.append(styles[table.emphasis.get((row, column))])
    return " & ".join(texts) + r" \\"


def _latex_groups(table: Table) -> list[str]:
    if not table.groups:
        return []
    cells, rules = [], []
    for name, own in groupby(range(len(table.columns)), lambda place: table.groups.get(place, "")):
        places = list(own)
        cells.append(rf"\multicolumn{{{len(places)}}}{{c}}{{{latex_text(name)}}}")
        rules += [rf"\cmidrule(lr){{{places[0] + 1}-{places[-1] + 1}}}"] * bool(name)
    return [" & ".join(cells) + r" \\", "".join(rules)]
