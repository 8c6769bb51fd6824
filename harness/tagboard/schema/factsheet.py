"""A factsheet: what was measured for one entry, dataset and task. Scores are fractions.

`runs` and the outcomes file are the measurements. Every other figure is derived from them.
"""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from tagboard.schema.base import DatasetName, Digest, Link, Name, Record
from tagboard.schema.dataset import DatasetFacts
from tagboard.schema.manifest import Manifest
from tagboard.schema.versions import Task

Fraction = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]
Corruption = Literal["drop_edge", "drop_node", "mask_text", "joint"]
Interval = tuple[float, float]


class ScoredEntry(Manifest):
    digest: Digest
    """Of the entry's folder."""
    ablation_of: Name | None = None
    """Set for `<name>-graph-only` and `<name>-text-only`, which have no folder of their own."""


class Split(Record):
    kind: Literal["drawn", "given"]
    digest: Digest
    """Of the first run's split."""
    shared: bool
    """True: every run uses the same split. False: run i uses split i."""
    train: int
    valid: int
    test: int
    """Edges or nodes; for `valid` and `test`, those that are scored."""
    visible_at_test: str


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
    parameters: int | None
    """In the torch modules and arrays of the fitted model; declared encoders are counted apart."""
    encoder_parameters: int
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
    """Of the harness's code that scores."""
    sandboxed: bool
    device: str
    level: Literal[1, 2, 3]
    metrics: list[str]
    """Those that were asked for."""
    targets: list[DatasetName]
    fit_seconds: Amount
    peak_memory_bytes: int | None
    parameters: int | None
    validation: Fraction | None
    transfer: dict[DatasetName, TransferRun]
    robustness: RobustnessRun | None
    consistency: ConsistencyRun | None
    timing: Timing | None
    not_measured: dict[str, str]


class Outcomes(Record):
    """A Parquet file beside the factsheet: a row per run and test query, a column per metric."""

    file: Annotated[str, StringConstraints(pattern=r"^(link|node)\.[0-9a-f]+\.parquet$")]
    sha256: Digest


class Factsheet(Record):
    schema_version: Literal[1]
    protocol_version: int
    entry: ScoredEntry
    dataset: DatasetFacts
    task: Task
    split: Split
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
