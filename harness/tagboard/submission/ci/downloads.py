"""Fetches what scoring needs beforehand, so that the step that runs entries needs no token."""

from collections.abc import Iterator

from tagboard.data import store
from tagboard.errors import TagboardError
from tagboard.progress import say
from tagboard.schema.entries import Entry
from tagboard.submission.ci.backlog import Selection, backlog
from tagboard.text.hub import model_folder


def download(selection: Selection) -> None:
    """A model that cannot be had fails its entry alone, when that is scored."""
    for name in selection.datasets:
        if name not in selection.out_of_reach:
            store.describe(name)
    for name, entry in {each.entry.name: each.entry for each in backlog(selection).due}.items():
        for error in _failed_downloads(entry):
            say(f"{name}: {error}")


def is_gated(entry: Entry) -> bool:
    """Whether a model of it needs a token that this job lacks."""
    from huggingface_hub.errors import GatedRepoError

    return any(isinstance(error.__cause__, GatedRepoError) for error in _failed_downloads(entry))


def _failed_downloads(entry: Entry) -> Iterator[TagboardError]:
    for model in entry.manifest.pretrained.values():
        try:
            model_folder(model)
        except TagboardError as error:
            yield error
