"""Tiny git repositories in the shapes of the open graphs' sources."""

import json
from dataclasses import replace

from support.github import commit, git
from tagboard.data.catalog import CATALOG


def write_files(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def entry_of(name, folder, files):
    """The catalog's entry, pinned to a new repository of these files, and without the real one's addresses."""
    write_files(folder, files)
    git(folder, "init", "--quiet")
    entry = CATALOG[name]
    repository = replace(entry.repository, urls=(), commit=commit(folder))
    return replace(entry, repository=repository, nodes=None, edges=None)


def stix(kind, name, **fields):
    """One file of ATT&CK."""
    about = {"type": kind, "id": name, "name": name, "description": "", "created": "2020-01-02T03:04:05.678Z"}
    return {f"enterprise-attack/{kind}/{name}.json": json.dumps({"objects": [about | fields]})}


def relationship(source, target, **fields):
    return stix("relationship", f"{source}-{target}", source_ref=source, target_ref=target, **fields)
