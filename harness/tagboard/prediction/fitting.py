"""`tagboard.fit`: a model fitted on all that is known of a graph, in the caller's process."""

import pickle
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from tagboard.contract import Context
from tagboard.data.dataset import Dataset
from tagboard.data.importing import read_nodes
from tagboard.errors import TagboardError
from tagboard.prediction import choosing
from tagboard.prediction.predictions import PREDICTIONS, TOP, Wish
from tagboard.progress import say
from tagboard.runner.notebook import notebook_entry
from tagboard.runner.pinned import Pins
from tagboard.runner.process.host import Host
from tagboard.runner.process.loading import OwnModules, find_class
from tagboard.runner.process.requirements import install_requirements
from tagboard.runner.request import check_device
from tagboard.schema.entries import Entry, entry_folders
from tagboard.schema.versions import Task
from tagboard.settings.benchmark import Source
from tagboard.settings.setting import Setting
from tagboard.tasks import TASKS
from tagboard.tasks.asker import Asker
from tagboard.tasks.features import Features, compute_features
from tagboard.tasks.services import Services
from tagboard.text.prompting.access import LOCAL_ONLY, Access, granted


def fit(
    model: Callable[..., Any] | str | Path,
    dataset: str | Dataset,
    task: Task | None = None,
    *,
    setting: str | None = None,
    classes: Sequence[str] | str | None = None,
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    device: str = "cpu",
    results: str | Path | None = None,
    endpoint: Mapping[str, str] | Sequence[str] | str = (),
    max_tokens: int | None = None,
    **manifest: Any,
) -> FittedModel:
    """Fits an entry, given by its name or as "best", or a class, whose manifest keys are the further keywords.

    For links of new nodes, give `setting="new-nodes"`. With `classes`, it classifies by those names alone.
    """
    check_device(device)
    access = granted(endpoint, max_tokens)
    task = task or ("link" if classes is None else "node")
    if task not in TASKS:
        raise TagboardError(f"Unknown task {task!r}: give 'link' or 'node'.")
    rules = choosing.fitting_setting(task, setting, has_classes=classes is not None, has_new_nodes=False)
    whole = Source(dataset).dataset
    used = choosing.with_classes(whole, classes)
    if not isinstance(model, str | Path):
        entry = choosing.require_serving(notebook_entry(model, task, params or {}, manifest), rules)
        return FittedModel(entry, used, rules, seed, device, access, model)
    if manifest:
        raise TagboardError(f"The entry {model} has its own manifest: leave out {', '.join(manifest)}.")
    measured = choosing.results_on(whole, rules, [Path(results)] if results else [])
    entry = choosing.choose_entry(str(model), whole, rules, measured).variant(dict(params or {}))
    say(choosing.expectation(Pins(sandbox=False)(entry).version(task), whole, rules, measured))
    return FittedModel(entry, used, rules, seed, device, access)


class FittedModel:
    """It predicts again and again, and can be pickled if its `model` can."""

    def __init__(
        self,
        entry: Entry,
        dataset: Dataset,
        setting: Setting,
        seed: int,
        device: str,
        access: Access,
        make_model: Callable[..., Any] | None = None,
    ) -> None:
        self.entry, self.dataset, self.setting, self.seed, self.device = entry, dataset, setting, seed, device
        access.require(entry.manifest)
        self._table = entry.manifest.table(setting.task.name)
        self._code: str | None = None
        self._modules: OwnModules | None = None
        self._training = setting.training(dataset)
        build = partial(make_model or self._load(), **self._table.params_for(dataset.name, setting.name))
        features = compute_features(entry.manifest, self._training.graph.texts.folders, device)
        self._open(build, features, access)
        with self._in_force():
            self._asker(features).fit(self._training.graph, self._training.supervision)

    def __repr__(self) -> str:
        return f"FittedModel({self.entry.name!r}, {self.dataset.name!r}, {self.setting})"

    @property
    def model(self) -> Any:
        """The entry's own object."""
        return self._host.model

    def predict(
        self, nodes: Iterable[Any] | None = None, *, new: Any = None, top: int = TOP, side: str | None = None
    ) -> pa.Table:
        """The table that `tagboard predict` writes.

        `nodes` are ids; by default every unlabelled node or, for links, every node. `new` holds nodes that the graph
        lacks: a file, a table with the columns id and text, or a dictionary from id to text.
        """
        ids = None if nodes is None else [str(id_) for id_ in ([nodes] if isinstance(nodes, str | int) else nodes)]
        wish = Wish(ids, _new_texts(new), top, side)
        if wish.new and (refusal := choosing.new_nodes_refusal(self.entry, self.setting)):
            raise TagboardError(refusal)
        predictions = PREDICTIONS[self.setting.task.name](self.dataset, self._training, wish)
        features = compute_features(self.entry.manifest, predictions.graph.texts.folders, self.device)
        with self._in_force():
            table = predictions.table(self._asker(features).ask)
        if caveat := predictions.caveat():
            say(caveat)
        return table

    def __getstate__(self) -> dict[str, Any]:
        """The cache's paths and the loaded modules are of this machine and process, so they stay behind."""
        kept = {key: vars(self)[key] for key in ("entry", "setting", "seed", "device", "_table", "_code")}
        with self._in_force():
            return kept | {"dataset": replace(self.dataset), "model": pickle.dumps(self.model)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = state.pop("model")
        vars(self).update(state, _modules=None)
        if self._code is not None:
            self._load()
        self._training = self.setting.training(self.dataset)
        self._open(object, compute_features(self.entry.manifest, self._training.graph.texts.folders, self.device))
        with self._in_force():
            self._host.model = pickle.loads(model)

    def _load(self) -> Callable[..., Any]:
        """From a private copy, like a run."""
        entry = self.entry
        if self._code is not None and not entry.folder.is_dir():  # on another machine
            entry = replace(entry, folder=entry_folders().get(entry.folder.name, entry.folder))
        self._pinned = Pins(sandbox=False)(entry) if entry.folder.is_dir() else None
        code = self._pinned.code[self.setting.task.name].digest if self._pinned else None
        if self._pinned is None or self._code not in (None, code):
            raise TagboardError(f"{entry.folder} no longer holds the code that was fitted. Restore it, or fit again.")
        packages = install_requirements(entry.manifest.requires)
        self._code, self._modules = code, OwnModules(self._pinned.folder, [str(packages)] if packages else [])
        with self._in_force():
            return find_class(self._pinned.folder, self._table.entry)

    def _open(self, build: Callable[[], Any], features: Features, access: Access = LOCAL_ONLY) -> None:
        scratch, setting = Path(tempfile.mkdtemp(prefix="tagboard-")), self.setting
        self._services = Services(self.entry.manifest, self.device, access=access)
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        weakref.finalize(self, self._services.close)
        context = Context(self.seed, self.device, scratch, features.model_paths, setting.name, self._services)
        self._host = Host(build, setting.task, context)

    def _asker(self, features: Features) -> Asker:
        return Asker(self.setting.task, self._host, features, self._services)

    def _in_force(self) -> AbstractContextManager[None]:
        return self._modules.in_force() if self._modules else nullcontext()


def _new_texts(new: Any) -> dict[str, str]:
    if new is None:
        return {}
    if isinstance(new, Mapping) and all(isinstance(text, str) for text in new.values()):
        ids, texts = [*map(str, new)], [*new.values()]
    elif isinstance(new, list | tuple) and all(isinstance(text, str) for text in new):
        ids, texts = [f"new-{number}" for number in range(len(new))], [*new]
    else:
        ids, texts = read_nodes(new)
    if not ids:
        raise TagboardError("`new` holds no node.")
    return dict(zip(ids, texts, strict=True))
