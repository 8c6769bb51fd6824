"""What an entry's runs need before any of them starts: features and requirements."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tagboard.errors import EntryError
from tagboard.runner.pinned import Pinned
from tagboard.runner.process.requirements import install_requirements
from tagboard.runner.process.sandbox import confine
from tagboard.runner.process.worker import ModelSpec, WorkerOptions, start_worker
from tagboard.schema.versions import Task
from tagboard.settings.setting import Setting
from tagboard.tasks import TASKS
from tagboard.tasks.asker import Asker
from tagboard.tasks.features import Features, compute_features
from tagboard.tasks.services import Services
from tagboard.text.encoding import Confine
from tagboard.text.prompting.access import LOCAL_ONLY, Access

SMALL_GRAPH_NODES = 50_000


def cores() -> int:
    return os.process_cpu_count() or 1


def default_threads(nodes: int) -> int:
    """On a small graph, runs side by side beat threads. It does not follow --jobs: threads change the last bits."""
    return 1 if nodes <= SMALL_GRAPH_NODES else cores()


def bare_spec(entry: Pinned, task: Task) -> ModelSpec:
    """Enough to know which libraries the entry will import."""
    return ModelSpec(entry.folder, entry.manifest.table(task).entry)


@dataclass(frozen=True)
class Launch:
    """How to start one run's model. It carries paths, not data: whoever uses it shares TAGBOARD_HOME."""

    spec: ModelSpec
    options: WorkerOptions
    features: Features
    original: Path
    """The folder of which the spec's is a copy."""
    access: Access = LOCAL_ONLY

    @contextmanager
    def asker(self) -> Iterator[Asker]:
        spec = self.spec
        confinement = _confinement(self.options.sandbox, spec.device)
        services = Services(self.features.manifest, spec.device, confinement, self.access)
        try:
            with closing(services), start_worker(spec, self.options, services) as worker:
                yield Asker(TASKS[spec.task], worker, self.features, services)
        except EntryError as error:
            error.args = (str(error).replace(str(spec.folder), str(self.original)),)
            raise


@dataclass(frozen=True)
class Materials:
    entry: Pinned
    device: str
    features: Features
    site_packages: Path | None
    access: Access

    @classmethod
    def gather(
        cls, entry: Pinned, text_sets: Iterable[Path], device: str, sandbox: bool, access: Access = LOCAL_ONLY
    ) -> Materials:
        access.require(entry.manifest)
        if entry.manifest.needs_gpu and device == "cpu":
            raise EntryError("Its manifest says that it needs a GPU: run it with `--device cuda`.")
        site_packages = install_requirements(entry.manifest.requires)
        features = compute_features(entry.manifest, text_sets, device, _confinement(sandbox, device))
        return cls(entry, device, features, site_packages, access)

    def launch(self, dataset: str, setting: Setting, seed: int, options: WorkerOptions) -> Launch:
        table = self.entry.manifest.table(setting.task.name)
        spec = ModelSpec(
            folder=self.entry.folder,
            entry=table.entry,
            params=table.params_for(dataset, setting.name),
            seed=seed,
            device=self.device,
            model_paths=self.features.model_paths,
            site_packages=self.site_packages,
            task=setting.task.name,
            setting=setting.name,
        )
        return Launch(spec, options, self.features, self.entry.original, self.access)


def _confinement(sandbox: bool, device: str) -> Confine | None:
    return partial(confine, gpu=device.startswith("cuda")) if sandbox else None
