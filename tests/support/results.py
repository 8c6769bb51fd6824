"""Made-up results, assembled into factsheets by the real code."""

import hashlib
import zlib
from pathlib import Path

import numpy as np

from tagboard.measures.measure import FinishedRun, Subject
from tagboard.measures.metrics import usual_metrics
from tagboard.measures.robustness import RATES
from tagboard.results.assembly import assemble
from tagboard.results.factsheets import Result, factsheet_path
from tagboard.results.outcomes import to_parquet
from tagboard.schema.dataset import DatasetFacts
from tagboard.schema.entries import find_entry
from tagboard.schema.factsheet import Budget, Outcomes, Provenance, Run, ScoredEntry, Split
from tagboard.settings import find_setting

HOSTILE = "</script></title><script>window.ran=1</script> \"'=1+1 a_b & 5% x|y [bold] @you\n::error::x"
ENCODER = {"model": "made-up/encoder-small", "revision": "0" * 40}


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def generator(*parts):
    return np.random.default_rng(zlib.crc32(repr(parts).encode()))


def result(
    name,
    skill=0.7,
    *,
    dataset="citeseer",
    task="node",
    setting="standard",
    sample=None,
    shared=None,
    split=None,
    left_out=None,
    provenance=None,
    modality="gnn",
    runs=5,
    level=3,
    metrics=None,
    like=None,
    loss=0.05,
    seconds=0.01,
    jitter=0.1,
    transfer=None,
    data="",
    version="",
    queries=300,
    noise=0.05,
    facts=None,
    **manifest,
):
    """`skill` is about the headline score, `loss` the MCR, and `transfer` the score on each target.

    An entry that is `like` another draws the same noise, so at the same skill it gives the same answers.
    `split` and `provenance` hold keys to change there.
    """
    if modality == "fusion":
        manifest.setdefault("ablations", {"graph": "gcn", "text": "sbert"})
    if modality in ("fusion", "text"):
        manifest.setdefault("encoders", {"text": ENCODER})
    entry = {
        "name": name,
        "title": name.upper(),
        "description": "Made up for a test.",
        "authors": ["The Tagboard contributors"],
        "license": "MIT",
        "modality": modality,
        "digest": digest(manifest.get("ablation_of") or name, version),
        task: {"entry": "model.py:Model", "params": {"hidden": 64}},
    }
    entry = ScoredEntry(**entry | manifest)
    rules = find_setting(task, setting)
    asked = list(metrics or usual_metrics(rules.truth))
    shared = (task == "node" or setting != "standard") if shared is None else shared
    where = (dataset, task) if setting == "standard" else (dataset, task, setting)
    finished = []
    for seed in range(runs):
        draw = 0 if shared else seed
        own = generator(like or name, *where, seed)
        outcomes = _outcomes(task, asked, skill, noise, generator(*where, draw), own, queries)
        outcomes = {key: column[:sample] for key, column in outcomes.items()}
        run = Run(
            seed=seed,
            split_digest=digest(*where, data, draw),
            code_digest=digest("code"),
            sandboxed=False,
            device="cpu",
            level=level,
            metrics=asked,
            targets=list(transfer or {}),
            fit_seconds=seconds * 300,
            peak_memory_bytes=400 * 2**20,
            parameters=None if modality == "structure" else int(seconds * 1e7),
            encoding_seconds=seconds * 900 * bool(entry.encoders),
            encoding_peak_memory_bytes=600 * 2**20 * bool(entry.encoders),
            validation=None if setting == "zero-shot" else skill,
            transfer={
                target: {"score": score + own.normal(0, 0.005), "chance": 0.2, "dataset_digest": digest(target, "")}
                for target, score in (transfer or {}).items()
            },
            robustness=_robustness(skill, loss, own) if level > 1 and entry.inductive else None,
            consistency=_consistency(own) if level > 2 and entry.inductive else None,
            timing=_timing(queries, seconds, jitter) if level > 2 else None,
            not_measured={},
        )
        finished.append(FinishedRun(run, outcomes))
    sizes = {"train": 3 * queries, "valid": queries, "test": queries}
    visible = "all edges" if task == "node" else "training and validation edges"
    facts_of_split = {"kind": "drawn", "digest": finished[0].run.split_digest, "shared": shared, **sizes}
    subject = Subject(
        entry,
        None,
        _dataset(dataset, data, facts or {}),
        rules,
        sample,
        Split(**facts_of_split | {"visible_at_test": visible} | (split or {})),
        rules.headline,
        Budget(seconds=3600, memory_bytes=2**33),
        _provenance(entry, dataset).model_copy(update=provenance or {}),
        left_out or {},
    )
    path = factsheet_path(Path(), name, dataset, task, setting, sample)
    sha256 = hashlib.sha256(to_parquet(finished)).hexdigest()
    sheet = assemble(subject, finished, Outcomes(file=f"{path.stem}.{sha256[:8]}.parquet", sha256=sha256))
    return Result(sheet, path, finished)


def baselines(**settings):
    """The reference baselines of a fusion entry; `gat` is the strongest."""
    return [
        result("gcn", 0.66, **settings),
        result("gat", 0.70, **settings),
        result("sbert", 0.55, modality="text", **settings),
    ]


def crowd(count, datasets=("cora", "citeseer"), tasks=("link", "node"), queries=300, shipped=False):
    """`count` entries of every modality on each dataset and task, with transfer from the first dataset.

    With `shipped`, the baselines carry their real manifests, so that `validate` does not find them stale.
    """
    kinds = [("gcn", "gnn"), ("gat", "gnn"), ("sbert", "text")]
    modalities = ("fusion", "structure", "fusion", "gnn", "text")
    kinds += [(f"{modalities[index % 5]}-model-{index}", modalities[index % 5]) for index in range(count - 3)]
    results = []
    for name, modality in kinds[:count]:
        draw = generator(name)
        skill, loss, seconds = draw.uniform(0.4, 0.8), draw.uniform(0.01, 0.1), 10 ** draw.uniform(-3, 1)
        manifest = {"name": name, "modality": modality, "family": f"{modality} family"}
        if shipped and "-model-" not in name:
            manifest = dict(find_entry(name).manifest)
        results += [
            result(
                skill=skill,
                dataset=dataset,
                task=task,
                loss=loss,
                seconds=seconds,
                queries=queries,
                transfer=dict.fromkeys(datasets[1:], skill - 0.2) if dataset == datasets[0] else None,
                **manifest,
            )
            for dataset in datasets
            for task in tasks
        ]
    return results


def save(results, folder):
    for each in results:
        path = folder / each.path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name(each.sheet.outcomes.file).write_bytes(to_parquet(each.finished))
        path.write_text(each.sheet.model_dump_json(indent=1), encoding="utf-8")
    return folder


def _outcomes(task, asked, skill, noise, split, own, queries):
    difficulty = split.random(queries)
    columns = {"degree": split.integers(1, 20, queries), "words": split.integers(5, 200, queries)}
    right = difficulty + own.normal(0, noise, queries) < skill
    if task == "link":
        return columns | {metric: np.where(right, 1.0, 0.01) for metric in asked}
    labels = split.integers(0, 4, queries)
    predicted = np.where(right, labels, (labels + 1) % 4)
    return columns | {"accuracy": right.astype(float), "label": labels, "predicted": predicted}


def _robustness(skill, loss, own):
    lost = loss + own.normal(0, 0.002)
    retained = {str(rate): float(np.clip(skill - lost * rate / 0.5, 0, 1)) for rate in RATES}
    return {"clean": skill, "retained": dict.fromkeys(("drop_edge", "drop_node", "mask_text", "joint"), retained)}


def _consistency(own):
    channel = {"tau": 0.2, "mass": 0.1}
    return {"probes": 100, "gtce": own.normal(0.2, 0.03), "std": 0.5, "text": channel, "graph": channel}


def _timing(queries, seconds, jitter):
    return {
        "queries": queries,
        "seconds": [seconds * (1 - jitter), seconds, seconds * (1 + jitter)],
        "gnn_seconds": [0.01] * 3,
        "feature_seconds": 0,
        "gnn_feature_seconds": 0,
    }


def _dataset(name, data, facts):
    draw = generator(name)
    nodes = int(10 ** draw.uniform(3, 5))
    plain = {
        "name": name,
        "title": name.title(),
        "description": "Made up for a test.",
        "credit": "Nobody",
        "sources": ["https://example.org/data"],
        "repairs": ["Nothing was repaired."],
        "digest": digest(name, data),
        "nodes": nodes,
        "edges": 3 * nodes,
        "classes": 4,
        "statistics": {"mean_degree": 6.0, "label_homophily": draw.uniform(0.3, 0.9), "diameter": None},
    }
    return DatasetFacts(**plain | facts)


def _provenance(entry, dataset):
    return Provenance(
        versions={"tagboard": "0.1.0", "python": "3.11"},
        commit=None,
        hardware="a made-up processor",
        device="cpu",
        threads=1,
        encoders={name: ENCODER | {"precision": "float32", "parameters": 22_000_000} for name in entry.encoders},
        sandboxed=False,
        in_process=False,
        ci_run=None,
        date="2000-01-01",
        command=f"tagboard run {entry.name} -d {dataset}",
    )
