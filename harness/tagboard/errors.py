"""Failures that a user can act on. The command prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class TagboardError(Exception):
    """Its message names the cause and the fix."""


class EntryError(TagboardError):
    """One entry failed; the others go on."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no choice is close."""
    close = get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def shortened(text: str, length: int) -> str:
    """Cuts the middle: a message names its cause first, and a traceback last."""
    half = length // 2
    return text if len(text) <= length else f"{text[:half]}\n[...]\n{text[-half:]}"
