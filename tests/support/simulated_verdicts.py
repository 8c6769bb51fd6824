"""How often a verdict is false, on made-up boards whose true gain is known.

`python tests/support/simulated_verdicts.py 2000` prints the rates from 2,000 suites a case.
"""

import sys
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import product

import numpy as np

from tagboard.board.verdicts import WORTHWHILE, Lead, dataset_interval, suite_interval, verdict_of
from tagboard.metrics.significance import floored, over_runs, over_runs_and_queries

RUNS, BASELINES, SKILL, BEHIND = 5, 5, 0.7, 0.05
# A run's test queries on each of six graphs.
QUERIES = (250, 250, 500, 500, 1000, 150)


@dataclass(frozen=True)
class Design:
    shared: bool
    """Whether the runs ask the same queries."""
    luck: float
    """The standard deviation of a model's true score from run to run. Its validation score shares that luck."""
    taste: float = 0.15
    """The share of queries that a model finds hard or easy in its own way, the same in every run."""
    noise: float = 0.1
    """The share that it answers afresh in each run."""
    validation: int = 250


DESIGNS = {
    "standard links": Design(shared=False, luck=0.01),
    "standard nodes": Design(shared=True, luck=0.005, validation=500),
    "new-nodes, folds or blocks": Design(shared=False, luck=0.02, validation=125),
    "new-nodes, one cut": Design(shared=True, luck=0.01, noise=0.02),
    "5-shot": Design(shared=True, luck=0.03, noise=0.2, validation=35),
    "20-shot": Design(shared=True, luck=0.015, validation=140),
    "zero-shot": Design(shared=True, luck=0, noise=0, validation=0),
    "rare disagreement": Design(shared=True, luck=0, taste=0.001, noise=0),
}
# With no true gain, both `gain` and `loss` are just false. With a true gain of one point, `no gain` is.
FALSE = {0: ("gain", "loss"), WORTHWHILE: ("no gain",)}


def leads(design, queries, gain, tied, draw, floor=True):
    """A model answers a query rightly if its difficulty, which is uniform, is below the model's score in that run."""
    skills = np.array([SKILL + gain] + [SKILL] * tied + [SKILL - BEHIND] * (BASELINES - tied))
    scores = skills[:, None] + draw.normal(0, design.luck, (len(skills), RUNS))
    sets = 1 if design.shared else RUNS
    difficulty = draw.random((sets, queries))
    for share, runs in ((design.taste, sets), (design.noise, RUNS)):
        if share:
            own = draw.random((len(skills), runs, queries)) / share
            difficulty = np.where(own < 1, own, difficulty)
    right = (difficulty < scores[..., None]).astype(float)
    found = []
    for theirs, score in zip(right[1:], scores[1:], strict=True):
        ahead = right[0] - theirs
        difference = over_runs_and_queries(ahead) if design.shared else over_runs(ahead.mean(axis=1).tolist())
        validation = draw.binomial(design.validation, score).mean() if design.validation else None
        found.append(Lead(floored(difference, sets * queries) if floor else difference, validation))
    return found


def verdict_rates(name, gain, tied, suites, floor=True):
    """The share of each verdict: on single datasets, and on suites of six."""
    draw = np.random.default_rng(zlib.crc32(repr((name, gain, tied)).encode()))
    alone, together = Counter(), Counter()
    for _ in range(suites):
        datasets = [leads(DESIGNS[name], queries, gain, tied, draw, floor) for queries in QUERIES]
        for each in datasets:
            alone[verdict_of(dataset_interval(each))] += 1 / suites / len(QUERIES)
        together[verdict_of(suite_interval(datasets))] += 1 / suites
    return alone, together


if __name__ == "__main__":
    print("design, tied baselines: false verdicts in % on a dataset / on a suite")
    for name, tied in product(DESIGNS, (1, 2, BASELINES)):
        cells = []
        for gain, false in FALSE.items():
            alone, together = verdict_rates(name, gain, tied, int(sys.argv[1]))
            cells += [f"{verdict} {100 * alone[verdict]:4.1f} / {100 * together[verdict]:4.1f}" for verdict in false]
        print(f"{name:27} {tied}:  {'   '.join(cells)}", flush=True)
