"""The files that name the nodes to predict for. They are read as `tagboard data add` reads a table of nodes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tagboard.data.importing import read_nodes
from tagboard.errors import TagboardError


def texts_in(paths: Iterable[Path], **columns: Any) -> dict[str, str]:
    texts: dict[str, str] = {}
    for path in paths:
        for id_, text in zip(*read_nodes(path, **columns), strict=True):
            if texts.setdefault(id_, text) != text:
                raise TagboardError(f"{path}: node {id_[:80]!r} is in an earlier file with another text.")
        if not any(texts.values()):
            raise TagboardError(f"{path} holds no text. Name its column with --text-column.")
    return texts


def ids_in(paths: Iterable[Path], known: Sequence[str], id_column: str | None) -> list[str]:
    """A file is an id a line, or a table with a column of them."""
    ids, is_known = [], set(known).__contains__
    for path in paths:
        lines = []
        with suppress(UnicodeError):
            lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
        is_list = id_column is None and any(map(is_known, lines[:1]))
        has_title = id_column is None and len(lines) > 1 and all(map(is_known, lines[1:])) and lines[0].isalpha()
        ids += lines if is_list else lines[1:] if has_title else read_nodes(path, id_column=id_column)[0]
    return ids
