"""Which tasks a dataset can serve."""

from tagboard.data.dataset import Dataset
from tagboard.data.splits import has_room_for_links
from tagboard.errors import TagboardError
from tagboard.schema.versions import RUNS


def obstacles(dataset: Dataset) -> dict[str, str]:
    """For each task whose split cannot be drawn, the reason and the fix."""
    found = {}
    for task, split in (("link", dataset.link_split), ("node", dataset.node_split)):
        try:
            if task != "link" or not has_room_for_links(dataset.for_links):
                split()
        except TagboardError as error:
            found[task] = str(error)
    return found


def link_split_count(dataset: Dataset) -> int:
    """How many different link splits the standard runs use."""
    return RUNS if dataset.edge_parts is None else 1
