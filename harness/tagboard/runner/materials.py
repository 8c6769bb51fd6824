"""What an entry's runs need before any of them starts: questions, features and requirements."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tagboard.errors import EntryError
from tagboard.protocol.features import Features, compute_features
from tagboard.protocol.questions import Questions
from tagboard.runner.process.requirements import install_requirements
from tagboard.runner.process.sandbox import confine
from tagboard.runner.process.worker import ModelSpec
from tagboard.schema.entries import Entry
from tagboard.schema.versions import Task

SMALL_GRAPH_NODES = 50_000


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_threads(nodes: int) -> int:
    """On a small graph, runs side by side beat threads. It does not follow --jobs: threads change the last bits."""
    return 1 if nodes <= SMALL_GRAPH_NODES else cores()


def bare_spec(entry: Entry, task: Task) -> ModelSpec:
    """Enough to know which libraries the entry will import."""
    return ModelSpec(entry.folder, entry.manifest.table(task).entry)


@dataclass(frozen=True)
class Materials:
    entry: Entry
    device: str
    features: Features
    site_packages: Path | None

    @classmethod
    def gather(cls, entry: Entry, questions: Sequence[Questions], device: str, sandbox: bool) -> Materials:
        if entry.manifest.needs_gpu and device == "cpu":
            raise EntryError("Its manifest says that it needs a GPU: run it with `--device cuda`.")
        site_packages = install_requirements(entry.manifest.requires)
        text_sets = [text_set for each in questions for text_set in each.text_sets()]
        confined = partial(confine, gpu=device.startswith("cuda")) if sandbox else None
        return cls(entry, device, compute_features(entry.manifest, text_sets, device, confined), site_packages)

    def spec(self, questions: Questions) -> ModelSpec:
        table = self.entry.manifest.table(questions.task)
        return ModelSpec(
            folder=self.entry.folder,
            entry=table.entry,
            params=table.params_for(questions.dataset.name),
            seed=questions.run,
            device=self.device,
            model_paths=self.features.model_paths,
            site_packages=self.site_packages,
        )
