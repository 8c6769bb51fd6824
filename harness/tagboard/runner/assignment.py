"""One factsheet to bring about: which of its runs exist already, and which are still to do."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tagboard.errors import TagboardError
from tagboard.measures.measure import FinishedRun, Subject, Wanted
from tagboard.measures.questions import Questions
from tagboard.measures.scope import Scope
from tagboard.results.factsheets import Result, is_published
from tagboard.results.identity import code_digest, has_code
from tagboard.results.ledger import Ledger
from tagboard.runner.pinned import Pinned
from tagboard.runner.request import Request
from tagboard.schema.factsheet import Run
from tagboard.schema.versions import Task
from tagboard.settings.benchmark import Benchmark
from tagboard.settings.setting import Setting
from tagboard.tasks.truth import RankedPairs
from tagboard.text.hardware import precision_for


@dataclass(eq=False)
class Assignment:
    entry: Pinned
    benchmark: Benchmark
    request: Request
    scope: Scope
    is_baseline: bool
    """Nobody named it: a fusion entry's gains need it."""
    is_forced: bool
    baselines_left_out: dict[str, str]
    find_benchmark: Callable[[str, Setting], Benchmark]

    result: Result | None = None
    finished: dict[int, FinishedRun] = field(default_factory=dict)
    """Runs that the factsheet does not hold yet."""
    to_do: dict[int, Scope] = field(default_factory=dict)
    doubted: dict[int, Scope] = field(default_factory=dict)
    """Runs by older code. They stand if run 0 gives the same scores again."""
    twinned: int | None = None
    """The run that a second process audits."""
    basis: Subject | None = None
    """Where nothing needs to run: the factsheet whose runs serve."""

    def __str__(self) -> str:
        return f"{self.entry.name} on {self.benchmark}"

    @property
    def task(self) -> Task:
        return self.benchmark.setting.task.name

    @property
    def is_done(self) -> bool:
        return not (self.to_do or self.finished or self.doubted or self.basis)

    @cached_property
    def ledger(self) -> Ledger:
        source, own = self.benchmark.source, self.benchmark
        return Ledger(
            self.request.out, self.entry.version(self.task), source.name, source.digest, own.setting, own.sample
        )

    @cached_property
    def code_digest(self) -> str:
        return code_digest(self.entry.manifest, self.entry.code[self.task], self.benchmark.setting)

    def questions(self) -> dict[int, Questions]:
        """For each run that the factsheet lacks, finished or not."""
        scopes = {seed: Scope.of(each.run) for seed, each in self.finished.items()} | self.doubted | self.to_do
        return {
            seed: Questions.of(
                Wanted(self.benchmark, seed, scope, [*map(self._target, sorted(scope.targets))]), self.entry.manifest
            )
            for seed, scope in sorted(scopes.items())
        }

    def find_work(self) -> None:
        """A run that has to be done again keeps all that it measured, so that no factsheet gets thinner."""
        self.result, asked = self.ledger.result(), range(self.request.runs)
        self.finished, self.to_do, self.doubted, self.basis = {}, {}, {}, None
        held = dict(enumerate(self.result.sheet.runs)) if self.result else {}
        usable = self._usable(self.result)
        needed = {seed: self._reachable(Scope.of(run)) for seed, run in held.items()}
        needed |= {seed: self.scope | needed.get(seed, self.scope) for seed in asked}
        forced = {*asked} if self.is_forced else set()
        lacking = [seed for seed in needed if seed in forced or not self._is_fresh(usable.get(seed), needed[seed])]

        alike = self._fullest_alike() if set(lacking) - forced else None
        lent, pending = self._usable(alike), self.ledger.pending() if lacking else {}
        for seed in lacking:
            found = [each for each in (lent.get(seed), pending.get(seed)) if self._is_fresh(each, needed[seed])]
            if found and found[0] and seed not in forced:
                self.finished[seed] = found[0]
            elif seed and seed not in forced and self._is_doubted(seed, usable, needed[seed], 0 in lacking):
                self.doubted[seed] = needed[seed]
            else:
                self.to_do[seed] = needed[seed]
        while (seed := len(needed.keys() | self.finished.keys())) in lent and self._is_fresh(lent[seed], self.scope):
            self.finished[seed] = lent[seed]  # its further runs cost nothing
        self._choose_twin(needed)

        if not (self.to_do or self.doubted):
            if alike and self.finished and all(each is lent.get(seed) for seed, each in self.finished.items()):
                self.basis = Subject.of(alike.sheet)
            elif self.result and not self.finished and self._is_described_otherwise(self.result):
                self.basis = Subject.of(self.result.sheet)

    def settle_doubts(self, questions: dict[int, Questions]) -> list[int]:
        """Once run 0 is in: confirms the runs by older code, or returns them as still to do."""
        if not (self.doubted and self.result and 0 in self.finished):
            return []
        doubted, self.doubted, earlier = self.doubted, {}, self.result.finished
        if not _same_scores(self.finished[0], earlier[0]):
            self.to_do |= doubted
            return list(doubted)
        for seed in doubted:
            run = earlier[seed].run.model_copy(update={"confirmed_code_digest": self.code_digest})
            self.finished[seed] = FinishedRun(run, questions[seed].problem.load().about | earlier[seed].outcomes)
        return []

    def _target(self, name: str) -> Benchmark:
        return self.find_benchmark(name, self.benchmark.setting)

    def _reachable(self, scope: Scope) -> Scope:
        """Without the transfer targets that can no longer be asked."""
        targets = set()
        for name in scope.targets if self.entry.manifest.transfers else ():
            with suppress(TagboardError):
                targets |= set() if self._target(name).obstacle else {name}
        return Scope(scope.level, scope.metrics, frozenset(targets))

    def _usable(self, result: Result | None) -> dict[int, FinishedRun]:
        """Its runs, unless its texts were encoded in another precision."""
        used = {each.precision for each in result.sheet.provenance.encoders.values()} if result else set()
        is_other = bool(used) and used != {precision_for(self.request.device)}
        return {} if result is None or is_other else dict(enumerate(result.finished))

    def _fullest_alike(self) -> Result | None:
        fresh = [each for each in self.ledger.alike() if self._is_fresh(self._usable(each).get(0), self.scope)]
        return max(fresh, key=lambda result: len(result.finished), default=None)

    def _serves(self, run: Run, needed: Scope) -> bool:
        request = self.request
        return (
            Scope.of(run).covers(needed)
            and (run.sandboxed or not request.sandbox)
            and request.device in (run.device, run.unused_device)
            and (run.training_precision is None or run.training_precision == precision_for(request.device))
            and all(
                each.address_digest == request.access.address_digest(self.entry.manifest.language_models[name])
                and each.precision in (None, precision_for(request.device))
                for name, each in run.language_models.items()
            )
            and all(self._target(name).source.digest == run.transfer[name].dataset_digest for name in needed.targets)
        )

    def _is_fresh(self, finished: FinishedRun | None, needed: Scope) -> bool:
        return finished is not None and has_code(finished.run, self.code_digest) and self._serves(finished.run, needed)

    def _is_doubted(self, seed: int, usable: dict[int, FinishedRun], needed: Scope, repeats_first: bool) -> bool:
        if not (repeats_first and seed in usable and self._serves(usable[seed].run, needed)):
            return False
        first, run = usable[0].run, usable[seed].run
        return has_code(run, first.confirmed_code_digest or first.code_digest) or has_code(run, first.code_digest)

    def _choose_twin(self, needed: dict[int, Scope]) -> None:
        """Only ranked pairs hold hints of their answers."""
        self.twinned = None
        wanted = self.request.audit or is_published(self.ledger.path)
        held = dict(enumerate(self.result.finished)) if self.result else {}
        kept = [each.run for seed, each in (held | self.finished).items() if seed not in self.to_do | self.doubted]
        if wanted and self.benchmark.setting.truth is RankedPairs and not any(run.audited for run in kept):
            self.twinned = seed = secrets.randbelow(len(needed))
            self.to_do[seed] = needed[seed]
            self.doubted.pop(seed, None)
            self.finished.pop(seed, None)

    def _is_described_otherwise(self, result: Result) -> bool:
        sheet, info = result.sheet, dict(self.benchmark.source.info)
        described = (sheet.entry, sheet.baselines_left_out, {key: getattr(sheet.dataset, key) for key in info})
        return described != (self.entry.manifest, self.baselines_left_out, info)


def _same_scores(new: FinishedRun, old: FinishedRun) -> bool:
    """In all that the old run measured, but for times."""
    measured = old.run.model_dump(include={"validation", "transfer", "robustness", "consistency"}, exclude_none=True)
    return _holds(new.run.model_dump(), measured) and _holds(new.outcomes, old.outcomes)


def _holds(new: Any, old: Any) -> bool:
    if isinstance(old, dict):
        return isinstance(new, dict) and all(_holds(new.get(key), value) for key, value in old.items())
    if new is None or np.shape(new) != np.shape(old):
        return False
    is_text = np.asarray(old).dtype.kind == "U"
    return np.array_equal(new, old) if is_text else np.allclose(new, old, rtol=0, atol=1e-9, equal_nan=True)
