from types import SimpleNamespace

import numpy as np
import pytest

from support.planted import scorer
from support.workers import PAIRS, VALID, path_graph
from tagboard import Context
from tagboard.errors import EntryError
from tagboard.runner.process.host import Host
from tagboard.runner.process.parameters import count_parameters
from tagboard.tasks import LINK


def test_a_model_cannot_change_the_harnesss_arrays(tmp_path):
    def score(graph, pairs):
        pairs[:] = graph.adjacency.data[:] = 0
        return np.zeros(3)

    host, pairs = Host(scorer(score), LINK, Context(0, "cpu", tmp_path), watch_inputs=True), PAIRS.copy()
    host.fit(path_graph(), VALID)
    host.ask(path_graph(), pairs, None)
    assert pairs.tolist() == PAIRS.tolist()
    assert host.changed_inputs == ["`score` changed graph.adjacency", "`score` changed pairs"]


def test_a_failure_keeps_its_cause_for_the_debugger(tmp_path):
    host = Host(scorer(lambda graph, pairs: {}["key"]), LINK, Context(0, "cpu", tmp_path))
    host.fit(path_graph(), VALID)
    with pytest.raises(EntryError) as failure:
        host.ask(path_graph(), PAIRS, None)
    assert isinstance(failure.value.__cause__, KeyError)
    assert "process/host.py" not in str(failure.value)


def test_parameters_are_float_arrays_counted_once():
    graph, weights = path_graph().open(), np.ones((2, 3))
    data = {"graph": graph, "matrix": graph.adjacency, "ids": np.arange(9), "library": np}
    assert count_parameters(SimpleNamespace(**data), graph) is None
    model = SimpleNamespace(**data, weights=weights, head=SimpleNamespace(layers=[weights, {"bias": np.ones(2)}]))
    model.itself = model
    assert count_parameters(model, graph) == 8
