"""Endpoints' keys: where one comes from, and how other processes are kept from them."""

import os
from collections.abc import Mapping

from tagboard.errors import TagboardError

_PREFIX = "TAGBOARD_KEY_"


def key_variable(label: str) -> str:
    return _PREFIX + label.upper().replace("-", "_")


def read_key(label: str) -> str:
    """Empty if the endpoint has none."""
    key = os.environ.get(key_variable(label), "").strip()
    if not (key.isascii() and key.isprintable()):
        raise TagboardError(f"{key_variable(label)} holds a line break or another character that no key has.")
    return key


def without_keys(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if not name.startswith(_PREFIX)}
