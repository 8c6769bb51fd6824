"""Why a workflow cannot score an entry, or on a dataset. It is better said before a job than by its failure."""

from functools import cache

from tagboard.data import store
from tagboard.data.catalog import CATALOG
from tagboard.errors import TagboardError
from tagboard.runner.process.requirements import install_requirements
from tagboard.schema.entries import Entry


def entry_obstacle(entry: Entry) -> str | None:
    manifest = entry.manifest
    if manifest.needs_gpu:
        return "it needs a GPU"
    if manifest.endpoints:
        return "it prompts an endpoint, which no workflow calls"
    if unpinned := [each.model for each in manifest.unpinned.values()]:
        return f"its manifest gives {unpinned[0]} no revision"
    return _uninstallable(tuple(manifest.requires))


@cache
def _uninstallable(requires: tuple[str, ...]) -> str | None:
    """Only wheels are installed, so nothing of them runs."""
    try:
        install_requirements(requires)
    except TagboardError as error:
        return str(error)
    return None


def dataset_obstacle(name: str) -> str | None:
    entry = CATALOG[name]
    if entry.whereabouts() == "fetch by hand" and not store.stored(name):
        try:
            entry.fetch()  # a mirror's address may have them
        except TagboardError:
            return "its files have no address, and no mirror holds them"
    return None
