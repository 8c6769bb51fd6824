"""The datasets that Tagboard knows how to get: a module per source, with its facts and its reader.

Listing them loads neither NumPy nor pyarrow, so a reader imports those when it runs.
"""

from importlib import import_module

from tagboard.data.catalog.entry import CatalogEntry

# In the order of the site's boards. Each has `ENTRIES`.
_SOURCES = (
    "scipy_api",
    "cora",
    "citeseer",
    "mathlib",
    "mdn",
    "stacks",
    "attack",
    "arxiv_titles",
    "pubmed",
    "wikics",
    "arxiv_2023",
    "papers_with_code",
    "cstag",
    "ogb",
)

CATALOG: dict[str, CatalogEntry] = {
    entry.name: entry for source in _SOURCES for entry in import_module(f"{__name__}.{source}").ENTRIES
}

SUITES: dict[str, tuple[str, ...]] = {
    "core": ("cora", "citeseer"),
    "open": ("mathlib", "mdn", "stacks", "attack"),
    "board": ("cora", "citeseer", "mathlib", "mdn", "stacks", "attack"),
    "fusion": ("cora", "citeseer", "wikics", "pubmed"),
    "tag4lp": (
        "cora",
        "pubmed",
        "arxiv-2023",
        "pwc-small",
        "pwc-medium",
        "history",
        "photo",
        "ogbn-arxiv",
        "citationv8",
    ),
}
