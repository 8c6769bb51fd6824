"""Mathlib, the mathematical library of the Lean theorem prover: its modules and their imports."""

import re
from collections.abc import Container
from pathlib import PurePosixPath

from tagboard.data.catalog.entry import Tables
from tagboard.data.catalog.formats.markdown import without_link_targets
from tagboard.data.catalog.repository_entry import RepositoryEntry, classes, edge_columns, months
from tagboard.data.repositories import Files, Repository
from tagboard.schema.dataset import DatasetInfo

# Other folders' names need only a space between their words.
_CLASSES = {"Data": "Basic Data Types", "Order": "Order Theory", "Tactic": "Proof Tactics"}
_COMMENT_MARK = re.compile(r"/-|-/")
_IMPORT = re.compile(r"^[ \t]*(?:public )?(?:meta )?import (?:all )?([A-Z][\w.']*).*", re.MULTILINE)
_PATH = re.compile(r"(?<![\w./])(?:[\w./']*\.lean\b|[A-Z][\w']*(?:[./][A-Z][\w']*)*(?:/(?!\w))?)")
_HEADING = re.compile(r"^[ \t]*#+[ \t]+(.*?)[ \t#.:]*$", re.MULTILINE)
_MARKUP = re.compile(r"```\w*|`|\*\*|^[ \t]*[-*][ \t]|<?https?://\S+", re.MULTILINE)
_CITATION_KEY = re.compile(r"(?<![^\s(,])\[([^\[\]]{3,})\](?:\[[\w:-]+\]|\([\w:-]*\d{4}\w*\))")


def node_paths(files: Files) -> list[str]:
    return [path for path, source in files.items() if path.endswith(".lean") and _docstring(source).strip()]


def read(files: Files) -> Tables:
    paths = node_paths(files)
    modules = {_module(str(place)) for path in map(PurePosixPath, files) for place in (path, *path.parents)}
    folders = [path.split("/")[1] for path in paths]
    nodes = {
        "id": list(map(_module, paths)),
        "text": [_words(_docstring(files[path]), modules) for path in paths],
        "label": classes([_CLASSES.get(name) or re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name in folders]),
        "time": months("mathlib"),
    }
    # Imports come first in a file. One further down is an example in a comment.
    return nodes, edge_columns({_module(path): _IMPORT.findall(files[path].partition("/-!")[0]) for path in paths})


def _module(path: str) -> str:
    return path.removesuffix(".lean").replace("/", ".")


def _docstring(source: str) -> str:
    """The first `/-! ... -/`. Lean's comments nest."""
    rest, depth = source.partition("/-!")[2], 1
    for mark in _COMMENT_MARK.finditer(rest):
        depth += 1 if mark[0] == "/-" else -1
        if not depth:
            return rest[: mark.start()]
    return ""


def _words(docstring: str, modules: Container[str]) -> str:
    def unless_a_file(name: re.Match[str]) -> str:
        """A file's path is a node's id, and starts with its label."""
        is_file = name[0].startswith(("Mathlib.", "Mathlib/")) or name[0].endswith(".lean")
        module = _module(name[0].rstrip("/"))
        return "" if is_file or ("." in module and f"Mathlib.{module}" in modules) else name[0]

    text = _CITATION_KEY.sub(r"\1", without_link_targets(_IMPORT.sub("", docstring)))
    text = _MARKUP.sub("", _HEADING.sub(r"\1.", text))
    return " ".join(_PATH.sub(unless_a_file, text).split())


def _notice(files: Files) -> str:
    holders = {line for source in files.values() for line in re.findall(r"^Copyright .*", source[:500], re.MULTILINE)}
    return "\n".join([files["LICENSE"], *sorted(holders), ""])


ENTRIES = (
    RepositoryEntry(
        DatasetInfo(
            name="mathlib",
            title="Mathlib",
            description="The files of Lean's mathematical library with their opening documentation, linked by "
            "their imports and labelled by field.",
            credit="The mathlib community",
            license="Apache-2.0",
            sources=["https://github.com/leanprover-community/mathlib4"],
            repairs=[
                "A node is a file under Mathlib/ with a module docstring. Its text is the first of those, without "
                "Markdown's marks, addresses, import lines and the paths of files.",
                "The label is the top folder, unless that has fewer than 40 nodes.",
                "The time is the month of the commit that added the file, following renames.",
            ],
        ),
        read,
        repository=Repository(
            (
                "https://github.com/leanprover-community/mathlib4",
                "https://github.com/leanprover-community/mathlib4-nightly-testing",
            ),
            "bb27e2144159b193d0aefed2ea9223ba8903388f",
            r"Mathlib/.*\.lean|LICENSE",
        ),
        notice=_notice,
        nodes=8_098,
        edges=24_996,
    ),
)
