"""A setting on a dataset. Whatever is drawn for it is cached, so a later command need not load the dataset."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tagboard.data import store
from tagboard.errors import TagboardError
from tagboard.files import built_once, digest_of, is_whole
from tagboard.paths import PACKAGE, cache_dir
from tagboard.records import Stored, found_in
from tagboard.schema.dataset import DatasetFacts, DatasetInfo
from tagboard.schema.versions import STANDARD
from tagboard.settings.problem import Problem
from tagboard.settings.setting import Outline, Setting
from tagboard.tasks.queries import NodeTexts

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

_DRAWING_CODE = ("contract", "data", "data/statistics", "measures", "schema", "settings", "tasks")


@cache
def _code_digest() -> str:
    return digest_of(file.read_bytes() for part in _DRAWING_CODE for file in sorted(PACKAGE.glob(f"{part}/*.py")))


class Source:
    """A dataset that is loaded when it is first needed, and once for all its settings."""

    def __init__(self, dataset: str | Dataset) -> None:
        described = store.describe(dataset) if isinstance(dataset, str) else dataset
        self.info: DatasetInfo = described.info
        self.name, self.digest = self.info.name, described.digest
        self.num_nodes = store.describe(dataset).nodes if isinstance(dataset, str) else dataset.num_nodes
        if not isinstance(dataset, str):
            self.dataset = dataset
        self._stored: dict[str, Stored[Any]] = {}
        key = digest_of([self.digest, str(self.info.largest_component), _code_digest()])
        self._folder = cache_dir("questions") / f"{self.name}-{key[:16]}"

    @cached_property
    def dataset(self) -> Dataset:
        return store.load(self.name)

    def cached[T](self, name: str, build: Callable[[], T]) -> Stored[T]:
        if name not in self._stored:
            stored: Stored[T] = Stored(built_once(self._folder / name, lambda folder: Stored[T](folder).save(build())))
            if not all(map(is_whole, text_sets_in(stored))):
                build()  # which stores the texts again
            self._stored[name] = stored
        return self._stored[name]


class Benchmark:
    def __init__(self, source: Source, setting: Setting, sample: int | None = None) -> None:
        self.source, self.setting, self.sample = source, setting, sample

    def __str__(self) -> str:
        return f"{self.source.name} ({self.setting.task.name}{label(self.setting.name, self.sample, ', ')})"

    def cached[T](self, name: str, build: Callable[[], T]) -> Stored[T]:
        return self.source.cached(f"{self.setting.task.name}.{self.setting.name}.{name}", build)

    @cached_property
    def _outline(self) -> Outline | str:
        def build() -> Outline | str:
            dataset = self.source.dataset
            try:
                return self.setting.outline(dataset)
            except TagboardError as error:
                return str(error)

        return self.cached("outline", build).load()

    @property
    def obstacle(self) -> str | None:
        """Why the setting does not apply to the dataset."""
        return self._outline if isinstance(self._outline, str) else None

    @property
    def outline(self) -> Outline:
        if isinstance(self._outline, str):
            raise TagboardError(self._outline)
        return self._outline

    def require_runs(self, runs: int) -> None:
        if (most := self.outline.most_runs) and runs > most:
            raise TagboardError(
                f"{self} has {most} parts of its new nodes, one for each run, so it cannot have {runs} runs. "
                f"Give --runs {most} or fewer."
            )

    def draw(self, run: int) -> int:
        """The number of the run's problem."""
        return 0 if self.outline.same_problem else run

    def problem(self, run: int, metrics: frozenset[str] = frozenset()) -> Stored[Problem]:
        """It holds the queries that `metrics` need."""
        draw, costly, sample = self.draw(run), metrics & self.setting.costly_metrics, self.sample
        name = "-".join([f"problem-{draw}", *sorted(costly)])
        whole = self.cached(name, lambda: self.setting.problem(self.source.dataset, draw, costly))
        return self.cached(f"{name}.sample-{sample}", lambda: whole.load().first(sample)) if sample else whole

    @property
    def view(self) -> Dataset:
        """The graph that the setting uses."""
        return self.source.dataset.for_links if self.setting.largest_component else self.source.dataset

    @cached_property
    def facts(self) -> DatasetFacts:
        source, view = self.source, "link" if self.setting.largest_component else "node"

        def build() -> dict[str, Any]:
            from tagboard.data.statistics import statistics

            used = self.view
            sizes = {"nodes": used.num_nodes, "edges": len(used.edges), "classes": len(used.class_names)}
            return sizes | {"class_names": list(used.class_names), "statistics": statistics(source.dataset, view)}

        return DatasetFacts(**dict(source.info), digest=source.digest, **source.cached(f"facts-{view}", build).load())


def label(setting: str, sample: int | None, separator: str) -> str:
    """What follows the task in a result's name. The standard setting in full needs nothing."""
    parts = [setting, f"sample-{sample}"] if sample else [setting] * (setting != STANDARD)
    return "".join(separator + part for part in parts)


def text_sets_in(value: Any) -> list[Path]:
    return list(dict.fromkeys(folder for texts in found_in(value, NodeTexts) for folder in texts.folders))
