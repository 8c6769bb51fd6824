"""The checks that question a fitted model. Each raises an `EntryError` that says what it saw."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes
from tagboard.errors import EntryError
from tagboard.protocol.examination import EXAMPLES_PER_CLASS, REPEAT_TOLERANCE
from tagboard.submission.trial import Trial, distance, shuffled

_ROUNDING = 1e-4  # of the answers' spread
_SAME_MODEL, _UNRELATED = 0.999, 0.5  # correlations


def check_fit(trial: Trial) -> None:
    trial.fitted()


def check_shapes(trial: Trial) -> None:
    answers = trial.first
    trial.ask(trial.queries[:1])
    if not trial.is_link and np.isfinite(answers).all():
        sums = answers.sum(axis=1)
        if answers.min() < 0 or not np.allclose(sums, 1, atol=0.02):
            raise EntryError(
                f"These are not probabilities: the least value is {answers.min():.3g}, "
                f"and rows sum to between {sums.min():.3g} and {sums.max():.3g}."
            )


def check_finite(trial: Trial) -> None:
    _require_finite(trial.first, trial.queries, "On the ordinary graph")


def check_same_seed(trial: Trial, second_fit: NDArray) -> None:
    tolerance = _ROUNDING if trial.spec.device == "cpu" else REPEAT_TOLERANCE  # a GPU adds in no fixed order
    if not (apart := distance(trial.first, second_fit)) <= tolerance * trial.first.std():
        raise EntryError(f"Two fits with one seed gave answers {_how_far(trial, apart)}.")


def check_query_order(trial: Trial) -> None:
    order = shuffled(len(trial.queries))
    _require_same(trial, trial.ask(trial.queries[order]), trial.first[order], "In another order")


def check_other_queries(trial: Trial) -> None:
    # The higher half has another mean, spread and set of nodes than the whole batch.
    strength = trial.first if trial.is_link else trial.first[:, 0]
    half = np.argsort(strength, kind="stable")[len(strength) // 2 :]
    _require_same(trial, trial.ask(trial.queries[half]), trial.first[half], "Without half of the queries")
    few = half[-8:]
    alone = np.concatenate([trial.ask(trial.queries[[place]]) for place in few])
    _require_same(trial, alone, trial.first[few], "Asked one at a time")


def check_inputs_unchanged(trial: Trial) -> None:
    if trial.changed_inputs:
        raise EntryError(f"{'; '.join(sorted(trial.changed_inputs))}.")


def check_empty_and_isolated(trial: Trial) -> None:
    _require_finite(trial.ask(trial.odd_queries), trial.odd_queries, "On nodes without text or without edges")
    if trial.manifest.inductive:
        _require_finite(trial.ask(graph=trial.without_edges()), trial.queries, "On a graph without edges")
        _require_finite(trial.ask(graph=trial.without_words()), trial.queries, "With every text empty")


def check_modality(trial: Trial) -> None:
    modality = trial.manifest.modality
    declared = {"edges": modality != "text", "words": modality != "structure"}
    if trial.manifest.inductive:
        how = "when all {} go"
        answers = {"edges": trial.ask(graph=trial.without_edges()), "words": trial.ask(graph=trial.without_words())}
    else:
        how = "when it is fitted with the {} dealt to other nodes"
        other = shuffled(len(trial.graph.rows))
        answers = {"words": trial.refit(lambda graph: replace(graph, rows=graph.rows[other]))}
        if not trial.is_link:  # a link predictor learns from the edges, whatever it reads
            answers["edges"] = trial.refit(lambda graph: replace(graph, edges=other[graph.edges]))
    for what, changed in answers.items():
        if trial.differ(changed, trial.first, _ROUNDING) != declared[what]:
            says, does = ("reads", "do not move") if declared[what] else ("reads no", "move")
            raise EntryError(
                f'modality = "{modality}" says that {trial.manifest.name} {says} {what}, '
                f"but its answers {does} {how.format(what)}."
            )


def check_inductive(trial: Trial) -> None:
    manifest = trial.manifest
    if not manifest.inductive:
        correlation = 0.0
        with suppress(EntryError):  # it need not answer at all
            correlation = _correlation(trial.first, trial.ask_renumbered())
        if correlation > _SAME_MODEL:
            raise EntryError("It answers just as well on a renumbered graph, so remove `inductive = false`.")
    elif manifest.transfers:
        answers = trial.ask_renumbered()
        _require_finite(answers, trial.queries, "On a renumbered graph")
        if trial.differ(answers, trial.first, REPEAT_TOLERANCE) and _correlation(trial.first, answers) < _UNRELATED:
            raise EntryError("With the nodes renumbered, its answers have little to do with those before.")
        if trial.known:
            _require_finite(trial.ask(known=_other_classes(trial.known)), trial.queries, "With other classes")


def _other_classes(known: LabelledNodes) -> LabelledNodes:
    names = [f"other {name}" for name in known.class_names[:-1]]
    chosen = np.concatenate([np.flatnonzero(known.labels == label)[:EXAMPLES_PER_CLASS] for label in range(len(names))])
    return LabelledNodes(known.nodes[chosen], known.labels[chosen], names)


def _correlation(one: NDArray, other: NDArray) -> float:
    if not (np.isfinite(other).all() and one.std() and other.std()):
        return 0
    return float(np.corrcoef(one.ravel(), other.ravel())[0, 1])


def _require_finite(answers: NDArray, queries: NDArray, where: str) -> None:
    if len(faults := np.argwhere(~np.isfinite(answers))):
        value, query = answers[tuple(faults[0])], queries[faults[0][0]].tolist()
        raise EntryError(f"{where}, it answered {value} to the query {query}.")


def _require_same(trial: Trial, answers: NDArray, expected: NDArray, how: str) -> None:
    if trial.differ(answers, expected, REPEAT_TOLERANCE):
        raise EntryError(f"{how}, the same queries got answers {_how_far(trial, distance(answers, expected))}.")


def _how_far(trial: Trial, apart: float) -> str:
    return f"{apart:.3g} apart (root mean square; their spread is {trial.first.std():.3g})"
