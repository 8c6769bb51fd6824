"""One run: fit the model, then put the protocol's questions to it in their fixed order."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes
from tagboard.data.draws import Stream
from tagboard.data.hard_negatives import MAX_NODES
from tagboard.data.negatives import pair_keys
from tagboard.errors import EntryError
from tagboard.metrics import ranking
from tagboard.metrics.consistency import channel_agreement, probe_values
from tagboard.protocol import corruptions, probes
from tagboard.protocol.examinee import Examinee
from tagboard.protocol.features import Features
from tagboard.protocol.interview import Interview, labelled
from tagboard.protocol.questions import Arrays, Questions
from tagboard.protocol.timing import time_inference
from tagboard.results.outcomes import ATTRIBUTES, Columns, FinishedRun
from tagboard.schema.factsheet import Channel, ConsistencyRun, Corruption, RobustnessRun, Run, TransferRun
from tagboard.schema.versions import HEADLINE

EXAMPLES_PER_CLASS = 5
REPEAT_TOLERANCE, REPEAT_NOISE_FACTOR = 0.02, 3
FLOAT_NOISE = 1e-5


@dataclass(frozen=True)
class Conditions:
    code_digest: str
    sandboxed: bool
    device: str


def examine(examinee: Examinee, questions: Questions, features: Features, conditions: Conditions) -> FinishedRun:
    interview, scope, clean = Interview(examinee, features, questions), questions.scope, questions.clean
    assert clean is not None
    fitted = interview.fit()
    first = interview.ask(clean["queries"]).values
    outcomes, not_measured = _outcomes(questions, clean, first)
    validation = interview.validation_score() if HEADLINE[questions.task] in scope.metrics else None
    transfer = {target.dataset.name: _transfer(interview, target) for target in questions.targets}
    robustness = _robustness(interview) if questions.masked else None
    consistency = _consistency(interview, questions.probes) if questions.probes and questions.occluded else None
    if questions.probes and not questions.occluded:
        found = len(questions.probes["queries"])
        not_measured["consistency"] = f"It needs {probes.MIN_PROBES} probes, and the test set has {found}."
    timing = time_inference(interview) if scope.level >= 3 and questions.run == 0 else None
    _check_repeats(interview, clean, first)
    run = Run(
        seed=questions.run,
        split_digest=questions.split.digest,
        **vars(conditions),
        level=scope.level,
        metrics=sorted(scope.metrics),
        targets=sorted(scope.targets),
        fit_seconds=max(fitted.seconds, 0),
        peak_memory_bytes=examinee.peak_memory(),
        parameters=fitted.parameters,
        validation=validation,
        transfer=transfer,
        robustness=robustness,
        consistency=consistency,
        timing=timing,
        not_measured=not_measured,
    )
    return FinishedRun(run, outcomes)


def _outcomes(questions: Questions, clean: Arrays, answers: NDArray) -> tuple[Columns, dict[str, str]]:
    """A column per metric and attribute, and the reason for each metric that cannot be taken."""
    columns = {name: clean[name] for name in ATTRIBUTES if name in clean}
    if questions.task == "node":
        labels, predicted = questions.arrays["test_labels"], answers[questions.arrays["rows"]].argmax(axis=1)
        return columns | {
            "label": labels,
            "predicted": predicted,
            "accuracy": (predicted == labels) * 1.0,
        }, {}
    positives, pool = answers[clean["positives"]], answers[clean["negatives"]]
    columns["auc"] = ranking.pool_auc(positives, pool)
    columns["mrr_pool"] = ranking.pool_reciprocal_ranks(positives, pool)
    reasons = {}
    for k in (50, 100):
        if (hits := ranking.pool_hits(positives, pool, k)) is None:
            reasons[f"scores.hits@{k}"] = f"It needs {k} negatives, and the test pool has {len(pool)}."
        else:
            columns[f"hits@{k}"] = hits
    for name in ("mrr_edge", "mrr_hard"):
        if name in clean:
            ranks = ranking.reciprocal_ranks(answers, clean[name])
            columns[name] = np.pad(ranks, (0, len(positives) - len(ranks)), constant_values=np.nan)
    if questions.dataset.nodes > MAX_NODES:
        reasons["scores.mrr_hard"] = f"Hard negatives are drawn for graphs of up to {MAX_NODES:,} nodes."
    return columns, reasons


def _transfer(interview: Interview, target: Questions) -> TransferRun:
    examples, chance = None, 0.5
    if target.task == "node":
        train = labelled(target, "train")
        order = Stream("examples", target.run).order(train.nodes)
        by_class = [order[train.labels[order] == label][:EXAMPLES_PER_CLASS] for label in np.unique(train.labels)]
        chosen = np.sort(np.concatenate(by_class))
        examples = LabelledNodes(train.nodes[chosen], train.labels[chosen], train.class_names)
        chance = 1 / len(train.class_names)
    score = replace(interview, questions=target, examples=examples).quick_score()
    return TransferRun(score=score, chance=chance, dataset_digest=target.dataset.digest)


def _robustness(interview: Interview) -> RobustnessRun:
    questions, edges = interview.questions, interview.questions.arrays["edges"]
    # Asked again, in the batch that the corrupted passes use, so that no change comes from the batch.
    clean = interview.quick_score()
    retained: dict[Corruption, dict[str, float]] = {
        "drop_edge": {},
        "drop_node": {},
        "mask_text": {},
        "joint": {},
    }
    for rate, masked in questions.masked.items():
        thinned = corruptions.drop_edges(edges, rate, questions.run)
        isolated = corruptions.drop_nodes(edges, questions.dataset.nodes, rate, questions.run)
        retained["drop_edge"][str(rate)] = interview.quick_score(edges=thinned)
        retained["drop_node"][str(rate)] = interview.quick_score(edges=isolated)
        retained["mask_text"][str(rate)] = interview.quick_score(texts=masked)
        retained["joint"][str(rate)] = interview.quick_score(texts=masked, edges=thinned)
    return RobustnessRun(clean=clean, retained=retained)


def _consistency(interview: Interview, probed: Arrays) -> ConsistencyRun:
    queries, edges = probed["queries"], interview.questions.arrays["edges"]
    keys = pair_keys(edges)
    clean = interview.ask(queries).values
    # A pair's score, or the probability of the class predicted on clean input.
    watched = (np.arange(len(queries)), clean.argmax(axis=1)) if clean.ndim == 2 else np.arange(len(queries))
    without_edges = [
        interview.ask(queries, edges=edges[~np.isin(keys, probed[f"cut-{third}"])]) for third in range(probes.THIRDS)
    ]
    without_words = [interview.ask(queries, texts=texts) for texts in interview.questions.occluded]
    noise = FLOAT_NOISE * np.abs(clean).max()
    agreements = [
        channel_agreement(np.stack([(clean - answer.values)[watched] for answer in channel]), noise)
        for channel in (without_words, without_edges)
    ]
    values = probe_values(*np.stack(agreements, axis=1))
    text, graph = (Channel(tau=tau.mean(), mass=mass.mean()) for tau, mass in agreements)
    return ConsistencyRun(probes=len(queries), gtce=values.mean(), std=values.std(ddof=1), text=text, graph=graph)


def _check_repeats(interview: Interview, clean: Arrays, first: NDArray) -> None:
    sample = clean["repeated"]
    queries, expected = clean["queries"][sample], first[sample]
    once, twice = interview.ask(queries).values, interview.ask(queries).values
    drift, noise = (np.sqrt(np.mean((once - other) ** 2)) for other in (expected, twice))
    # The last term keeps a constant scorer, whose spread is 0, from failing on its last bits.
    if drift > max(REPEAT_TOLERANCE * expected.std(), REPEAT_NOISE_FACTOR * noise, 1e-6 * np.abs(expected).max()):
        raise EntryError(
            f"Its answers depend on the other queries, or on earlier calls: {len(queries)} test queries, asked again "
            f"by themselves, moved by {drift:.3g} (root mean square; the answers' spread is {expected.std():.3g}). "
            "Answer each query from the graph and that query alone: normalise nothing over the batch, "
            "put batch norm in eval mode, and remember no query."
        )
