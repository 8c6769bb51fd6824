"""The options of `tagboard data add`, which are also the keywords of the `from_*` functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tagboard.errors import TagboardError

type DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Options:
    """A column is given by name or by position from 1. None finds it by its usual names; "" goes without."""

    id_column: str | None = None
    text_column: str | Sequence[str] | None = None
    label_column: str | None = None
    group_column: str | None = None
    split_column: str | None = None
    time_column: str | None = None
    links_column: str | Sequence[str] | None = None
    source_column: str | None = None
    target_column: str | None = None
    edge_split_column: str | None = None
    edge_label_column: str | None = None
    header: bool | None = None
    """Whether an edge file's first row is a header, where its cells do not tell."""
    adjacency: bool = False
    first_id: int | None = None
    date_order: DateOrder | None = None
    drop_unknown: bool = False
    unlabelled: str | Sequence[str] = ()
    exact_labels: bool = False
    hide_validation_edges: bool = False
    encoding: str = "utf-8"
    description: str = ""
    credit: str = ""
    license: str = ""

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise TagboardError(f"`date_order` is {self.date_order!r}. Use 'dmy', 'mdy' or 'ymd'.")


def several(value: str | int | Sequence[str] | None) -> list[str]:
    if value is None:
        return []
    return [str(value)] if isinstance(value, str | int) else [str(each) for each in value]
