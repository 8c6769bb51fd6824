"""What is known of a dataset besides its content."""

from pydantic import Field

from tagboard.schema.base import DatasetName, Digest, Link, Record


class DatasetInfo(Record):
    name: DatasetName
    title: str = ""
    description: str = ""
    credit: str = ""
    """Who made the data."""
    license: str = "not stated"
    sources: list[Link] = Field(default_factory=list)
    repairs: list[str] = Field(default_factory=list)
    """What Tagboard changed or dropped, a sentence each."""
    largest_component: bool = False
    """Whether link prediction keeps only the largest connected component."""


class DatasetFacts(DatasetInfo):
    digest: Digest
    """Of the whole dataset, whatever the task."""
    nodes: int
    """In the graph that the task uses, as are `edges` and `statistics`."""
    edges: int
    classes: int
    class_names: list[str] = Field(default_factory=list)
    """What the outcomes' labels are positions in. Empty in a result of schema 1."""
    statistics: dict[str, bool | int | float | None]
    """As `tagboard data stats` names them."""
