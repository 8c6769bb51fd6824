"""The options of `tagboard data add`, which are also the keywords of the `from_*` functions."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """A column is given by name or by position from 1. None finds it by its usual names; "" goes without."""

    id_column: str | None = None
    text_column: str | Sequence[str] | None = None
    label_column: str | None = None
    group_column: str | None = None
    split_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    edge_split_column: str | None = None
    drop_unknown: bool = False
    unlabelled: str | Sequence[str] = ()
    exact_labels: bool = False
    encoding: str = "utf-8"


def several(value: str | int | Sequence[str]) -> list[str]:
    return [str(value)] if isinstance(value, str | int) else [str(each) for each in value]
