"""What a step tells GitHub: its summary and its outputs. Outside a workflow they are printed."""

import os
import re
import sys
from pathlib import Path

from tagboard.board.layout import markdown_text
from tagboard.errors import shortened
from tagboard.progress import inert

_MAX_QUOTED_CHARACTERS = 12_000  # a step's summary may hold 1 MiB


def summarise(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", f"{markdown.strip()}\n\n")


def set_output(name: str, value: str) -> None:
    _append("GITHUB_OUTPUT", f"{name}={value}\n")


def left_out_markdown(reasons: dict[str, str]) -> str:
    """A reason may hold an entry's own words."""
    lines = (markdown_text(" ".join(f"{name}: {shortened(why, 600)}".split())) for name, why in reasons.items())
    return "### Left out\n\n" + "\n".join(f"- {line}" for line in lines) if reasons else ""


def quoted(text: str) -> str:
    """A code block that the text cannot end."""
    text = inert(shortened(text, _MAX_QUOTED_CHARACTERS))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
    else:
        sys.stdout.write(inert(text))
