"""A run's questions, as they lie in the cache. They do not depend on the model."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagboard.protocol.scope import Scope
from tagboard.schema.dataset import DatasetFacts
from tagboard.schema.factsheet import Split
from tagboard.schema.versions import Task


@dataclass(frozen=True)
class Arrays:
    """A folder of named arrays."""

    folder: Path

    def __getitem__(self, name: str) -> NDArray:
        return np.load(self.folder / f"{name}.npy")

    def __contains__(self, name: str) -> bool:
        return (self.folder / f"{name}.npy").exists()

    def save(self, **arrays: NDArray) -> None:
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)


@dataclass(frozen=True)
class NodeTexts:
    """One text per node, picked from cached sets of texts, so that variants share what they do not change."""

    sets: tuple[Path, ...]
    arrays: Arrays
    """`rows`: each node's text, counting through the sets in turn."""


@dataclass(frozen=True)
class Questions:
    """Small enough to send to another machine: the arrays stay on disk."""

    dataset: DatasetFacts
    task: Task
    run: int
    scope: Scope
    split: Split
    arrays: Arrays
    """The split: `edges` at test time, what `fit` is given, and the quick queries (the pool, or the test nodes)."""
    texts: NodeTexts
    class_names: list[str]
    clean: Arrays | None = None
    """The first call, and where each metric finds its answers. None for a transfer target."""
    masked: dict[float, NodeTexts] = field(default_factory=dict)
    probes: Arrays | None = None
    occluded: list[NodeTexts] = field(default_factory=list)
    """Empty if there are too few probes."""
    targets: list[Questions] = field(default_factory=list)

    def text_sets(self) -> Iterator[Path]:
        for texts in (self.texts, *self.masked.values(), *self.occluded):
            yield from texts.sets
        for target in self.targets:
            yield from target.text_sets()
