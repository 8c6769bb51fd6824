import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from support.neural import communities, fitted
from tagboard import LabelledPairs
from tagboard.models import NCN, GraphView, LinkModel
from tagboard.models.link_steps import LinkTraining, new_node_steps


def test_a_node_that_plays_new_has_no_edge_and_is_no_candidate():
    graph, old = communities(), np.arange(120) < 110
    steps = [*new_node_steps(GraphView(graph), LinkTraining(), np.random.default_rng(0), old)]
    assert len(steps) == 4
    for view, edges, candidates in steps:
        assert graph.adjacency[edges[:, 0], edges[:, 1]].all()
        assert not view.degrees[edges[:, 0]].any()
        assert old[candidates].all() and not np.isin(edges[:, 0], candidates).any()


@pytest.mark.parametrize(("make", "params"), [(LinkModel, {}), (LinkModel, {"negatives": 1}), (NCN, {})])
def test_a_model_links_nodes_that_have_no_edge(make, params):
    whole = communities()
    graph = whole.with_edges(whole.edges[whole.edges[:, 1] < 80])
    pairs = np.stack(np.meshgrid(np.arange(80, 120), np.arange(80), indexing="ij"), 2).reshape(-1, 2)
    alike, half = np.ptp(pairs % 4, axis=1) == 0, len(pairs) // 2
    valid = LabelledPairs(pairs[:half], alike[:half].astype(int), pairs[:half], np.array([[0, 1, 2]]))
    model = fitted(make, graph, valid, setting="new-nodes", epochs=20, hidden=32, **params)
    assert roc_auc_score(alike[half:], model.score(graph, pairs[half:])) > 0.95
