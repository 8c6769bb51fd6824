"""The checks that question a fitted model. Each raises an `EntryError` that says what it saw."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes
from tagboard.data.draws import Stream
from tagboard.errors import EntryError
from tagboard.measures.audit import TOLERANCE, check_hints
from tagboard.measures.transfer import examples
from tagboard.submission.real_shape import ranking_batch
from tagboard.submission.trial import Trial, shuffled, with_rows
from tagboard.tasks.queries import Batch

_ROUNDING = 1e-4  # of the answers' spread
_SAME_MODEL, _UNRELATED = 0.999, 0.5  # correlations


def check_fit(trial: Trial) -> None:
    trial.fitted()


def check_shapes(trial: Trial) -> None:
    answers = trial.first
    trial.ask(trial.batch.of(trial.batch.queries[:1]))
    if np.isfinite(answers).all() and (fault := trial.task.fault_in(answers)):
        raise EntryError(fault)


def check_finite(trial: Trial) -> None:
    _require_finite(trial.first, trial.batch, "On the ordinary graph")


def check_same_seed(trial: Trial, second_fit: NDArray) -> None:
    tolerance = _ROUNDING if trial.launch.spec.device == "cpu" else TOLERANCE  # a GPU adds in no fixed order
    if apart := trial.drift(second_fit, tolerance):
        raise EntryError(f"Two fits with one seed gave answers {_how_far(trial, apart)}.")


def check_query_order(trial: Trial) -> None:
    order = shuffled(len(trial.first))
    _require_same(trial, trial.ask(trial.batch.of(trial.batch.queries[order])), order, "In another order")


def check_other_queries(trial: Trial) -> None:
    batch = trial.batch
    # The higher half has another mean, spread and set of nodes than the whole batch.
    strength = trial.first.reshape(len(trial.first), -1)[:, 0]
    half = np.argsort(strength, kind="stable")[len(strength) // 2 :]
    _require_same(trial, trial.ask(batch.of(batch.queries[half])), half, "Without half of the queries")
    alone = np.concatenate([trial.ask(batch.of(batch.queries[[place]])) for place in half[-8:]])
    _require_same(trial, alone, half[-8:], "Asked one at a time")


def check_batch_hints(trial: Trial) -> None:
    test = ranking_batch(trial.problem, trial.takes_other_nodes)
    answers = trial.ask(test.batch)
    _require_finite(answers, test.batch, "In a batch of the real shape")
    check_hints(test, answers, trial.ask_twin, Stream("check"))


def check_inputs_unchanged(trial: Trial) -> None:
    if trial.changed_inputs:
        raise EntryError(f"{'; '.join(sorted(trial.changed_inputs))}.")


def check_empty_and_isolated(trial: Trial) -> None:
    batches = {"On nodes without text or without edges": trial.odd}
    if trial.manifest.inductive:
        batches |= {"On a graph without edges": trial.without_edges(), "With every text empty": trial.without_words()}
    for where, batch in batches.items():
        _require_finite(trial.ask(batch), batch, where)


def check_modality(trial: Trial) -> None:
    modality, batch = trial.manifest.modality, trial.batch
    declared = {"edges": modality != "text", "words": modality != "structure"}
    if trial.manifest.inductive:
        how = "when all {} go"
        answers = {"edges": trial.ask(trial.without_edges()), "words": trial.ask(trial.without_words())}
    else:
        how = "when it is fitted with the {} dealt to other nodes"
        other = shuffled(batch.graph.num_nodes)
        answers = {"words": trial.ask_twin(batch, lambda graph: with_rows(graph, graph.texts.rows[other]))}
        if not trial.task.edges_are_supervision:
            answers["edges"] = trial.ask_twin(batch, lambda graph: replace(graph, edges=other[graph.edges]))
    for what, changed in answers.items():
        moves = bool(trial.drift(changed, _ROUNDING))
        # A move may be lost in noise, so only a steady model can be said not to move.
        if moves != declared[what] and (moves or not trial.is_noisy):
            says, does = ("reads", "do not move") if declared[what] else ("reads no", "move")
            raise EntryError(
                f'modality = "{modality}" says that {trial.manifest.name} {says} {what}, '
                f"but its answers {does} {how.format(what)}."
            )


def check_inductive(trial: Trial) -> None:
    manifest, renumbered = trial.manifest, trial.renumbered()
    if not manifest.inductive:
        correlation = 0.0
        with suppress(EntryError):  # it need not answer at all
            correlation = _correlation(trial.first, trial.ask(renumbered))
        if correlation > _SAME_MODEL:
            raise EntryError("It answers just as well on a renumbered graph, so remove `inductive = false`.")
    elif manifest.transfers:
        answers = trial.ask(renumbered)
        _require_finite(answers, trial.batch, "On a renumbered graph")
        if _correlation(trial.first, answers) < _UNRELATED and trial.drift(answers, TOLERANCE):
            raise EntryError("With the nodes renumbered, its answers have little to do with those before.")
        if (known := trial.batch.known) and len(known.nodes):
            other = replace(trial.batch, known=_other_classes(known))
            _require_finite(trial.ask(other), other, "With other classes")


def _other_classes(known: LabelledNodes) -> LabelledNodes:
    few, names = examples(known, 0), [f"other {name}" for name in known.class_names[:-1]]
    return LabelledNodes(few.nodes[few.labels < len(names)], few.labels[few.labels < len(names)], names)


def _correlation(one: NDArray, other: NDArray) -> float:
    if not (np.isfinite(other).all() and one.std() and other.std()):
        return 0
    return float(np.corrcoef(one.ravel(), other.ravel())[0, 1])


def _require_finite(answers: NDArray, batch: Batch, where: str) -> None:
    if len(faults := np.argwhere(~np.isfinite(answers))):
        value, query = answers[tuple(faults[0])], batch.queries[faults[0][0]].tolist()
        raise EntryError(f"{where}, it answered {value} to the query {query}.")


def _require_same(trial: Trial, answers: NDArray, places: NDArray, how: str) -> None:
    if apart := trial.drift(answers, TOLERANCE, places):
        raise EntryError(f"{how}, the same queries got answers {_how_far(trial, apart)}.")


def _how_far(trial: Trial, apart: float) -> str:
    return f"{apart:.3g} apart (root mean square; their spread is {trial.first.std():.3g})"
