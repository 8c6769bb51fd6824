"""A factsheet: what was measured for one entry, dataset, task and setting. Scores are fractions.

`runs` and the outcomes file are the measurements. Every other figure is derived from them.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints

from tagboard.schema.base import DatasetName, Digest, EntryName, Link, Record, SettingName
from tagboard.schema.dataset import DatasetFacts
from tagboard.schema.language_models import PromptCost, Usage
from tagboard.schema.manifest import Manifest, OwnAblation, Params, Side
from tagboard.schema.versions import Task

Fraction = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]
Corruption = Literal["drop_edge", "drop_node", "mask_text", "joint"]
Interval = tuple[float, float]


class ScoredEntry(Manifest):
    name: EntryName
    digest: Digest
    """Of the entry's folder. It says which files were there, and is no part of a result's identity."""
    ablation_of: EntryName | None = None
    """Set for `<name>-graph-only` and `<name>-text-only`, which have no folder of their own."""
    variant: Params = Field(default_factory=dict)
    """What `--set` changed. `params` already holds it."""

    def half(self, side: Side) -> Self:
        """For a half that is given by `params`."""
        ablation: OwnAblation = getattr(self.ablations, side)
        lacking = "its language model" if side == "graph" else "the edges"
        changes: dict[str, object] = {
            "name": self.ablation_name(side),
            "title": f"{self.title[:180]} ({side} only)",
            "description": f"The {side} half of {self.name}: that entry without {lacking}.",
            "modality": ablation.modality or ("gnn" if side == "graph" else "text"),
            "ablations": None,
            "ablation_of": self.name,
        }
        if side == "graph":  # it may neither read the language model nor be charged for it
            changes |= {kind: {} for kind in self.PRETRAINED} | {"pretraining_data": "none"}
        changes |= {task: self.table(task).overridden(ablation.params) for task in self.tasks}
        if side == "graph" and self.node:  # class names are read by the language model
            changes["node"] = self.node.overridden(ablation.params).model_copy(update={"zero_shot": False})
        return self.model_copy(update=changes)


class Split(Record):
    kind: str
    """`drawn`, `given`, or for new nodes `time` or `folds`."""
    digest: Digest
    """Of the first run's split."""
    shared: bool
    """Whether every run asks the same test queries."""
    train: int
    valid: int
    test: int
    """Edges or nodes; for `valid` and `test`, those that are scored."""
    visible_at_test: str
    unused: int = 0
    """Held-out edges or nodes that the first run neither shows nor scores."""
    cut: str | None = None
    """When the first new node appeared."""
    candidates: int | None = None
    """The nodes that each new node is asked with."""
    labels_per_class: dict[str, int] | None = None
    """With few labels, the training nodes that each class really has."""
    unfilled_classes: list[str] = Field(default_factory=list)
    """Those that have fewer than the setting's name says."""
    negatives_per_edge: int | None = None
    """Where a given split leaves fewer than 500."""
    notes: list[str] = Field(default_factory=list)


class Summary(Record):
    mean: float
    std: Amount | None
    """The sample standard deviation; null for one run."""
    runs: list[float]


class Score(Summary):
    validation: Summary | None = None
    """For the headline metric."""


class Transfer(Summary):
    metric: str
    chance: Fraction
    dataset_digest: Digest


class Robustness(Record):
    metric: str
    rates: list[float]
    mcr_rate: float
    mcr_corruptions: list[Corruption]
    """Those that reach the entry's modality."""
    clean: Summary
    retained: dict[Corruption, dict[str, Summary]]
    """By corruption and rate ("0.2")."""
    mcr: float
    mcr_runs: list[float]


class Reproducibility(Record):
    metric: str
    variance: Amount


class Channel(Record):
    tau: float
    """The mean over probes, in [-1, 1]."""
    mass: Amount
    """How far the answers moved, on average."""


class Consistency(Record):
    method: str
    probes: int
    """In a run, on average."""
    text: Channel
    graph: Channel
    gtce: float
    interval: Interval
    runs: list[float]


class Group(Record):
    size: int
    score: Fraction


class Attribute(Record):
    groups: dict[str, Group]
    gap: float
    """High minus low; for a dataset's own groups, best minus worst."""
    interval: Interval


class Fairness(Record):
    metric: str
    attributes: dict[str, Attribute]
    left_out: dict[str, str]
    """Attributes that could not be used, with the reason."""
    gap: Amount
    """CMF: the mean absolute gap."""
    shuffled_gap: Amount
    """What `gap` comes to when outcomes are dealt to the groups at random."""


class Budget(Record):
    """The limits that each run was held to; null in a notebook."""

    seconds: Amount | None
    memory_bytes: int | None


class Cost(Record):
    fit_seconds: Amount
    """The mean over runs."""
    peak_memory_bytes: int | None
    encoding_seconds: Amount | None = None
    """What the declared encoders take for the graph's texts on one thread, cached or not. `fit_seconds` lacks it."""
    encoding_peak_memory_bytes: int | None = None
    """Of the encoders' own process."""
    parameters: int | None
    """In the torch modules and arrays of the fitted model; declared encoders are counted apart."""
    encoder_parameters: int
    language_models: dict[str, PromptCost] = Field(default_factory=dict)
    budget: Budget
    warm_seconds_per_query: Amount | None
    cold_seconds_per_query: Amount | None
    gnn_warm_seconds_per_query: Amount | None
    gnn_cold_seconds_per_query: Amount | None
    warm_overhead_ratio: float | None
    overhead_ratio: float | None
    """FOR: cold / the GNN's cold - 1."""
    overhead_interval: Interval | None
    """The lowest and highest ratio among the timed calls."""


class EncoderUse(Record):
    model: str
    revision: str
    precision: str
    parameters: int


class Provenance(Record):
    versions: dict[str, str]
    commit: str | None
    hardware: str
    device: str
    threads: int
    encoders: dict[str, EncoderUse]
    sandboxed: bool
    in_process: bool
    """True for `tagboard.evaluate`: the model shared a process with the answers."""
    self_run: bool = False
    """True for `tagboard score`: another program made the answers, and nothing audited them."""
    not_reproducible: str | None = None
    """Why the result cannot be reproduced, if it came from an endpoint."""
    ci_run: Link | None
    date: Annotated[str, StringConstraints(pattern=r"^\d{4}-\d\d-\d\d$")]
    command: str


class TransferRun(Record):
    score: Fraction
    chance: Fraction
    dataset_digest: Digest


class RobustnessRun(Record):
    clean: Fraction
    retained: dict[Corruption, dict[str, Fraction]]


class ConsistencyRun(Record):
    probes: int
    gtce: float
    std: Amount
    """Over the probes."""
    text: Channel
    graph: Channel


class Timing(Record):
    queries: int
    seconds: list[Amount]
    """One per timed call."""
    gnn_seconds: list[Amount]
    feature_seconds: Amount
    gnn_feature_seconds: Amount


class Run(Record):
    """What one fitted model answered."""

    seed: int
    split_digest: Digest
    code_digest: Digest
    """Of Tagboard's code that scored."""
    confirmed_code_digest: Digest | None = None
    """Of later code with which a repeated run gave the same scores."""
    sandboxed: bool
    audited: bool = False
    """Whether a second process, asked queries that hold no hint, did as well."""
    device: str
    """The one that was really used."""
    unused_device: str | None = None
    """One that was offered, and not used."""
    training_precision: str | None = None
    """What Tagboard's reference layers trained in."""
    level: Literal[1, 2, 3]
    metrics: list[str]
    """Those that were asked for."""
    targets: list[DatasetName]
    fit_seconds: Amount
    peak_memory_bytes: int | None
    encoding_seconds: Amount | None = None
    encoding_peak_memory_bytes: int | None = None
    language_models: dict[str, Usage] = Field(default_factory=dict)
    parameters: int | None
    validation: Fraction | None = None
    transfer: dict[DatasetName, TransferRun] = Field(default_factory=dict)
    robustness: RobustnessRun | None = None
    consistency: ConsistencyRun | None = None
    timing: Timing | None = None
    not_measured: dict[str, str] = Field(default_factory=dict)


class Outcomes(Record):
    """A Parquet file beside the factsheet: a row per run and test query, a column per metric."""

    file: Annotated[str, StringConstraints(pattern=r"^(link|node)(\.[a-z0-9-]+)*\.[0-9a-f]+\.parquet$")]
    sha256: Digest


class Factsheet(Record):
    schema_version: Literal[2]
    protocol_version: int
    """The setting's version."""
    entry: ScoredEntry
    entry_code: Digest | None
    """Of the code and files that the entry loads for this task. Null where that is not known."""
    dataset: DatasetFacts
    task: Task
    setting: SettingName
    sample: Annotated[int, Field(ge=1)] | None
    """Only so many of the first test queries were asked."""
    split: Split
    baselines_left_out: dict[EntryName, str]
    """Those of a fusion entry that cannot serve the setting, with the reason."""
    measure_versions: dict[str, int]
    headline: str
    """The metric that ranks."""
    scores: dict[str, Score | None]
    transfer: dict[DatasetName, Transfer] | None
    robustness: Robustness | None
    reproducibility: Reproducibility | None
    consistency: Consistency | None
    fairness: Fairness | None
    cost: Cost
    not_measured: dict[str, str]
    """The reason for each null, by its path: "robustness", "scores.hits@50", "cost.overhead_ratio"."""
    provenance: Provenance
    outcomes: Outcomes
    runs: Annotated[list[Run], Field(min_length=1)]
