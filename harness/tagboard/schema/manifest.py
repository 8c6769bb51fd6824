"""submission.toml: what an entry is and how to build it."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Discriminator, Field, JsonValue, StringConstraints, Tag, model_validator

from tagboard.schema.base import Link, Name, Record, SettingName
from tagboard.schema.language_models import HUB_NAME, Commit, LanguageModel
from tagboard.schema.versions import STANDARD, TASKS, Task

Modality = Literal["structure", "gnn", "text", "fusion"]
Side = Literal["graph", "text"]
SIDES: tuple[Side, ...] = ("graph", "text")
Params = dict[str, JsonValue]
ModelName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Line = Annotated[str, StringConstraints(min_length=1, max_length=200)]


class Download(Record):
    model: Annotated[str, StringConstraints(pattern=HUB_NAME)]
    """A Hugging Face model, as owner/name."""
    revision: Commit | None = None
    """The model's commit. A published result needs one."""


class Encoder(Download):
    pooling: Literal["mean", "cls", "last", "max"] | None = None
    """The model's own by default."""
    prefix: str = ""
    max_tokens: Annotated[int, Field(ge=4)] | None = None
    """The model's own limit by default."""
    token_states: bool = False
    """Also hand over the input of the last block."""


class TaskTable(Record):
    entry: Annotated[str, StringConstraints(pattern=r"^(\w[\w/-]*\.py|\w+(\.\w+)*):\w+$")]
    """`model.py:MyClass` in the entry's folder, or `package.module:Class`."""
    params: Params = Field(default_factory=dict)
    datasets: dict[str, Params] = Field(default_factory=dict)
    """Overrides of `params` by dataset, in the standard setting alone."""
    settings: dict[SettingName, Params] = Field(default_factory=dict)
    """Overrides of `params`, by setting."""
    grid: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(default_factory=dict)
    """The values that `tagboard tune` tries."""

    def params_for(self, dataset: str, setting: str = STANDARD) -> Params:
        # One setting's validation data is another's test data, so what was tuned on a graph stays in its setting.
        tuned = self.datasets.get(dataset, {}) if setting == STANDARD else {}
        return self.params | self.settings.get(setting, {}) | tuned

    def overridden(self, params: Params) -> Self:
        """With these parameters on every dataset and in every setting."""
        datasets, settings = ({name: own | params for name, own in by.items()} for by in (self.datasets, self.settings))
        return self.model_copy(update={"params": self.params | params, "datasets": datasets, "settings": settings})


class NodeTable(TaskTable):
    zero_shot: bool = False
    """It can classify with no labelled node, from the classes' names."""


class OwnAblation(Record):
    """The entry itself with other parameters."""

    params: Annotated[Params, Field(min_length=1)]
    modality: Literal["structure", "gnn", "text"] | None = None
    """`gnn` for the graph side and `text` for the text side by default."""


def _ablation_kind(given: Any) -> str:
    return "<name>" if isinstance(given, str) else "<table>"


Ablation = Annotated[
    Annotated[Name, Tag("<name>")] | Annotated[OwnAblation, Tag("<table>")], Discriminator(_ablation_kind)
]


class Ablations(Record):
    graph: Ablation
    text: Ablation


class Manifest(Record):
    PRETRAINED: ClassVar = ("encoders", "downloads", "language_models")
    """The keys that declare pretrained models."""

    name: Name
    title: Line
    description: Annotated[str, StringConstraints(min_length=1, max_length=2000)]
    authors: Annotated[list[Line], Field(min_length=1)]
    license: Line
    modality: Modality
    maintainers: list[Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]] = Field(
        default_factory=list
    )
    """GitHub logins that may change or withdraw the entry."""
    paper: Link | None = None
    family: Line | None = None
    inductive: bool = True
    transfers: bool = True
    trains_on_validation: bool = False
    pretraining_data: str | None = None
    requires: list[Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?==[0-9][\w.+!]*$")]] = (
        Field(default_factory=list)
    )
    """Wheels, each pinned as name==version."""
    needs_gpu: bool = False
    ablations: Ablations | None = None
    encoders: dict[ModelName, Encoder] = Field(default_factory=dict)
    downloads: dict[ModelName, Download] = Field(default_factory=dict)
    language_models: dict[ModelName, LanguageModel] = Field(default_factory=dict)
    link: TaskTable | None = None
    node: NodeTable | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if not self.tasks:
            raise ValueError("add a [link] or a [node] table that names the entry's class")
        if self.modality == "fusion" and self.ablations is None:
            raise ValueError("a fusion entry needs [ablations], with its `graph` half and its `text` half")
        if self.modality != "fusion" and self.ablations is not None:
            raise ValueError('[ablations] is for fusion entries: remove it, or set modality = "fusion"')
        own = (self.name, *(self._half_name(side) for side in SIDES))
        if self.ablations and (self.ablations.graph in own or self.ablations.text in own):
            raise ValueError("an entry is not its own ablation: give `{ params = { ... } }` or another entry")
        if "words" in self.encoders:
            raise ValueError("'words' stands for the word counts: give the encoder another name")
        names = [name for kind in self.PRETRAINED for name in getattr(self, kind)]
        for name in (name for name in names if names.count(name) > 1):
            raise ValueError(f"'{name}' names two pretrained models: rename one")
        return self

    @property
    def pretrained(self) -> dict[str, Download | LanguageModel]:
        """Every declared model, by its name."""
        return {name: model for kind in self.PRETRAINED for name, model in getattr(self, kind).items()}

    @property
    def unpinned(self) -> dict[str, Download | LanguageModel]:
        """The Hugging Face models that have no revision."""
        on_the_hub = {name: each for name, each in self.pretrained.items() if not getattr(each, "endpoint", None)}
        return {name: each for name, each in on_the_hub.items() if each.revision is None}

    @property
    def endpoints(self) -> list[str]:
        """The labels that whoever runs it must bind."""
        return sorted({each.endpoint for each in self.language_models.values() if each.endpoint})

    @property
    def tasks(self) -> list[Task]:
        return [task for task in TASKS if getattr(self, task)]

    def table(self, task: Task) -> TaskTable:
        return getattr(self, task)

    def ablation_name(self, side: Side) -> str:
        """The entry that stands for one half of this fusion entry."""
        ablation = getattr(self.ablations, side)
        return ablation if isinstance(ablation, str) else self._half_name(side)

    def _half_name(self, side: Side) -> str:
        name, at, params = self.name.partition("@")
        return f"{name}-{side}-only{at}{params}"

    def baselines(self) -> dict[Side, list[str]]:
        """The entries that this one's gains are measured against; none unless it is a fusion entry."""
        if self.ablations is None:
            return {}
        references: dict[Side, list[str]] = {"graph": ["gcn", "gat"], "text": ["sbert"]}
        return {side: list(dict.fromkeys([*references[side], self.ablation_name(side)])) for side in SIDES}
