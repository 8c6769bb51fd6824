"""Lays tables out for the terminal, Markdown and LaTeX. Whatever a cell holds stays text."""

import re
from collections.abc import Sequence

import click

from tagboard.board.tables import Table
from tagboard.progress import inert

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
        "–": "--",
        "−": r"\ensuremath{-}",
        "µ": r"$\mu$",
    }
)


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def as_text(table: Table) -> str:
    """Never cut to the terminal's width: a number that is cut is wrong. `click.echo` drops the styles in a pipe."""
    grid = [[one_line(cell) for cell in row] for row in (table.columns, *table.rows)]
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
    return "\n".join([*lines, *(f"  {one_line(note)}" for note in table.notes)]) + "\n"


def markdown_text(text: str) -> str:
    """The word joiner after @ keeps GitHub from mentioning anyone."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text)).replace("@", "@&#8288;")


def as_markdown(table: Table) -> str:
    def line(cells: Sequence[str], stressed: bool = False) -> str:
        texts = map(markdown_text, cells)
        return "| " + " | ".join(f"**{text}**" if stressed and text else text for text in texts) + " |"

    lines = [f"### {markdown_text(table.title)}"]
    if table.rows:
        rule = "|" + "|".join("--:" if side == "r" else ":--" for side in table.alignment) + "|"
        lines += ["", line(table.columns), rule]
        lines += [line(cells, position in table.stressed) for position, cells in enumerate(table.rows)]
    if table.notes:
        lines += ["", " ".join(map(markdown_text, table.notes))]
    return "\n".join(lines) + "\n"


def latex_text(text: str) -> str:
    return one_line(text).translate(_LATEX)


def as_latex(table: Table) -> str:
    """Needs booktabs, and graphicx to shrink a table that is wider than the line."""

    def line(cells: Sequence[str]) -> str:
        columns = zip(cells, table.alignment, strict=True)
        texts = (latex_text(re.sub(r"(?<!\w)-", "−", cell) if side == "r" else cell) for cell, side in columns)
        return "    " + " & ".join(texts) + r" \\"

    caption = latex_text(" ".join([f"{table.title}{'' if table.title.endswith('?') else '.'}", *table.notes]))
    return "\n".join(
        [
            r"\begin{table}",
            r"  \centering\small",
            rf"  \caption{{{caption}}}",
            r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"  \begin{{tabular}}{{{table.alignment}}}",
            r"    \toprule",
            line(table.columns),
            r"    \midrule",
            *map(line, table.rows),
            r"    \bottomrule",
            r"  \end{tabular}}",
            "\\end{table}\n",
        ]
    )
