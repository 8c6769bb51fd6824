"""`--set KEY=V1,V2`, and the names of the variants that it makes."""

import json
import math
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any
from urllib.parse import quote, unquote

from tagboard.errors import TagboardError
from tagboard.schema.manifest import Params

MAX_VARIANTS = 1000
_MAX_NAME = 180  # it is a folder's name, and a half adds to it
_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PIECES = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|.""", re.DOTALL)


def parse_choices(options: Iterable[str]) -> dict[str, list[Any]]:
    """A key that is given again gains values."""
    choices: dict[str, list[Any]] = {}
    for option in options:
        key, _, values = option.partition("=")
        texts = _split(values)
        if not all(texts):
            raise TagboardError(f"Cannot read --set {option}: write KEY=VALUE or KEY=V1,V2, such as hidden=64,256.")
        choices.setdefault(key.strip(), []).extend(map(_value, texts))
    return choices


def combinations(choices: Mapping[str, Sequence[Any]]) -> list[Params]:
    if (count := math.prod(map(len, choices.values()))) > MAX_VARIANTS:
        raise TagboardError(f"That makes {count:,} combinations of parameters, and the limit is {MAX_VARIANTS:,}.")
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def variant_name(entry: str, params: Params) -> str:
    for key in params:
        if not _KEY.fullmatch(key):
            raise TagboardError(f"'{key}' cannot be a parameter: use letters, digits and underscores.")
    name = f"{entry}@" + ",".join(f"{key}={_quoted(_text(params[key]))}" for key in sorted(params))
    if len(name) > _MAX_NAME:
        raise TagboardError(
            f"The variant's name is over {_MAX_NAME} characters. Put the longer values in the manifest."
        )
    return name


def split_variant(reference: str) -> tuple[str, Params]:
    """The inverse of `variant_name`."""
    entry, at, listed = reference.rpartition("@")
    if not at or "=" not in listed:
        return reference, {}
    pairs = (pair.partition("=") for pair in _split(listed))
    return entry, {key: _value(unquote(value)) for key, _, value in pairs}


def _quoted(text: str) -> str:
    return quote(text, safe="+").replace("~", "%7E")


def _split(text: str) -> list[str]:
    """At commas outside brackets and quotes."""
    parts, depth = [""], 0
    for piece in _PIECES.findall(text):
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts]


def _value(text: str) -> Any:
    """As TOML, else as a string. Python's spelling of true and false counts too: any string would be true."""
    try:
        value = tomllib.loads(f"value = {text.lower() if text.lower() in ('true', 'false') else text}")["value"]
        json.dumps(value, allow_nan=False)
    except ValueError, TypeError:
        return text
    return value


def _text(value: Any) -> str:
    if isinstance(value, str) and value and _value(value) == value:
        return value
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}={json.dumps(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, separators=(",", ":"))
