"""A real graph that needs no download: the docstrings of the installed SciPy."""

import inspect
import re
import warnings
from importlib import import_module

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.errors import TagboardError
from tagboard.schema.dataset import DatasetInfo

SUBPACKAGES = (
    "fft",
    "integrate",
    "interpolate",
    "linalg",
    "ndimage",
    "optimize",
    "signal",
    "sparse",
    "spatial",
    "special",
    "stats",
)
_HEADING = re.compile(r"^ *(\w[\w ]*)\n *-{3,} *$", re.MULTILINE)
_UFUNC_SIGNATURE = re.compile(r"\A.*casting='same_kind'.*")  # NumPy puts it above the docstring
# SciPy prints sets into these notes, in an order that changes from process to process.
_DEPRECATION = re.compile(r"^ *\.\. deprecated::.*", re.MULTILINE | re.DOTALL)
_ROLE = re.compile(r":\w+:`")
_NAME = re.compile(r"[A-Za-z_][\w.]*")


def read() -> Tables:
    docstrings = _docstrings()
    if not docstrings:
        raise TagboardError("scipy-api is made of docstrings, which Python's -OO option removes. Run without it.")
    texts, sources, targets = [], [], []
    for name, docstring in docstrings.items():
        summary, *sections = _HEADING.split(docstring)
        texts.append(" ".join(_DEPRECATION.sub("", summary).split()))
        see_also = dict(zip(map(str.lower, sections[::2]), sections[1::2], strict=True)).get("see also", "")
        for mention in _mentions(see_also):
            spellings = (f"{name.partition('.')[0]}.{mention}", mention.removeprefix("scipy."))
            if target := next((spelling for spelling in spellings if spelling in docstrings), None):
                sources.append(name)
                targets.append(target)
    nodes = {"id": list(docstrings), "text": texts, "label": [name.partition(".")[0] for name in docstrings]}
    return nodes, {"source": sources, "target": targets}


def _docstrings() -> dict[str, str]:
    found = {}
    with warnings.catch_warnings(action="ignore"):
        for subpackage in SUBPACKAGES:
            module = import_module(f"scipy.{subpackage}")
            for name in module.__all__:
                member = getattr(module, name, None)
                if callable(member) and member.__doc__:
                    found[f"{subpackage}.{name}"] = inspect.cleandoc(_UFUNC_SIGNATURE.sub("", member.__doc__))
    return found


def _mentions(section: str) -> list[str]:
    """An entry is a line of names, then maybe a colon and a description; indented lines only describe."""
    entries = [line for line in _ROLE.sub("`", section).split("\n") if not line.startswith(" ")]
    return [name.rstrip(".") for entry in entries for name in _NAME.findall(entry.partition(":")[0])]


ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="scipy-api",
            title="SciPy API",
            description="The functions and classes of the installed SciPy, linked by the See Also sections "
            "of their docstrings and labelled by subpackage. It changes with SciPy's version.",
            credit="The SciPy developers",
            license="BSD-3-Clause",
            sources=["https://scipy.org"],
        ),
        read,
        library="scipy",
    ),
)
