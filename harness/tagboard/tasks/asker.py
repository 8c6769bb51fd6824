"""Fits a model and asks it queries, with every answer checked."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tagboard.errors import EntryError
from tagboard.tasks.features import Features
from tagboard.tasks.model import Answer, Fitted, Model, Supervision
from tagboard.tasks.queries import Batch, TextGraph
from tagboard.tasks.services import Services
from tagboard.tasks.task import Task


@dataclass(frozen=True)
class Asker:
    """Its times include what the harness did at the model's request, as if nothing were cached."""

    task: Task
    model: Model
    features: Features
    services: Services

    def fit(self, graph: TextGraph, supervision: Supervision) -> Fitted:
        before = self.services.seconds
        fitted = self.model.fit(self.features.files(graph), supervision)
        return replace(fitted, seconds=fitted.seconds + self.services.seconds - before)

    def ask(self, batch: Batch) -> NDArray:
        return self.timed(batch).values

    def timed(self, batch: Batch, *, finite: bool = True) -> Answer:
        before = self.services.seconds
        answer = self.model.ask(self.features.files(batch.graph), batch.queries, batch.known)
        task, values = self.task, answer.values
        if values.shape != (shape := task.answer_shape(batch.queries, batch.known)):
            raise EntryError(
                f"`{task.method}` returned shape {list(values.shape)} for {len(batch.queries):,} queries; "
                f"it must be {list(shape)}, {task.answer}."
            )
        if finite and not np.isfinite(values).all():
            faults = np.argwhere(~np.isfinite(values))
            raise EntryError(
                f"`{task.method}` returned {values[tuple(faults[0])]} for query {faults[0][0]} "
                f"({batch.queries[faults[0][0]].tolist()}); values that are not finite: {len(faults):,}. "
                "Look for a division by zero on an empty text or a node without edges."
            )
        return replace(answer, seconds=answer.seconds + self.services.seconds - before)
