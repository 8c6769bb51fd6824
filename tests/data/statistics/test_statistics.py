import json

import networkx as nx
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from support.planted import communities, dataset_of
from tagboard.data import store
from tagboard.data.statistics import statistics, structure, text

GRAPHS = {
    "random": nx.gnm_random_graph(150, 200, seed=0),
    "clustered": nx.powerlaw_cluster_graph(150, 4, 0.5, seed=0),
    "hub": nx.wheel_graph(100),
    "complete": nx.complete_graph(9),
    "path": nx.path_graph(70),
    "pairs": nx.Graph([(2 * node, 2 * node + 1) for node in range(40)]),
    "one edge": nx.path_graph(2),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_structure_equals_networkx(name, monkeypatch):
    monkeypatch.setattr(structure, "_WEDGES_AT_ONCE", 50)
    graph = GRAPHS[name]
    found = statistics(dataset_of(list(graph.edges), graph.nodes))
    distances = [length for _, lengths in nx.shortest_path_length(graph) for length in lengths.values() if length]
    degrees, cores = np.array([degree for _, degree in graph.degree]), list(nx.core_number(graph).values())
    expected = {
        "density": nx.density(graph),
        "degree_gini": np.abs(degrees[:, None] - degrees).mean() / (2 * degrees.mean()),
        "max_core": max(cores),
        "mean_core": np.mean(cores),
        "triangles": sum(nx.triangles(graph).values()) // 3,
        "mean_clustering": nx.average_clustering(graph),
        "transitivity": nx.transitivity(graph) if degrees.max() > 1 else None,
        "components": nx.number_connected_components(graph),
        "mean_shortest_path": np.mean(distances),
        "diameter": max(distances),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert not any(value for key, value in found.items() if key.endswith("_sampled"))
    assert json.loads(json.dumps(found, allow_nan=False)) == found


def test_homophily_equals_scikit_learn():
    dataset = communities(nodes=120)
    vectors = TfidfVectorizer(token_pattern=r"\w+").fit_transform(dataset.texts)
    cosines, found = (vectors @ vectors.T).toarray(), statistics(dataset)
    assert found["edge_homophily"] == pytest.approx(cosines[tuple(dataset.edges.T)].mean())
    assert found["random_pair_homophily"] == pytest.approx(cosines[np.triu_indices(120, 1)].mean())


def test_the_audit_of_five_texts():
    dataset = dataset_of(
        [(0, 1), (1, 2), (2, 3), (3, 4)],
        text=["On rule-learning", "On rule-learning", "", "A metatheory", "Theory of it all"],
        label=["Rule_Learning", "Rule_Learning", "", "Theory", "Rule_Learning"],
        split=["train", "test", "", "valid", "test"],
    )
    expected = {
        "label_homophily": 0.5,
        "empty_texts": 1,
        "repeated_texts": 1,
        "edges_with_identical_texts": 1,
        "identical_across_split": 1,
        "mean_words": 2.4,
        "max_words": 4,
        "class_name_in_text": 0.5,
    }
    assert expected.items() <= statistics(dataset).items()


def test_test_edges_with_the_texts_of_a_training_edge():
    edges = [(node, node + 1) for node in range(0, 12, 2)]
    dataset = dataset_of(edges, text=list("abcdefbagghi"), splits=["train", "valid", "valid", "test", "test", "test"])
    assert statistics(dataset, "link")["identical_across_split"] == 1


def test_no_text_at_all():
    found = statistics(dataset_of([(0, 1), (1, 2)], text=[""] * 3))
    assert (found["edge_homophily"], found["label_homophily"], found["empty_texts"]) == (None, None, 3)


def test_samples_are_marked_and_close(monkeypatch):
    dataset = communities(nodes=3000, edges_per_node=5)
    exact = statistics(dataset)
    monkeypatch.setattr(structure, "WEDGE_BUDGET", 30_000)
    monkeypatch.setattr(structure, "PATH_BUDGET", 1_000_000)
    monkeypatch.setattr(text, "CHARACTER_BUDGET", 200_000)
    sampled = statistics(dataset)
    assert [value for key, value in sampled.items() if key.endswith("_sampled")] == [True] * 4
    for key in ("triangles", "mean_clustering", "mean_shortest_path", "edge_homophily", "random_pair_homophily"):
        assert sampled[key] == pytest.approx(exact[key], rel=0.1), key


def test_coras_largest_component(mirror):
    expected = {
        "nodes": 2485,
        "edges": 5069,
        "mean_degree": 4.0797,
        "degree_gini": 0.3970,
        "degree_heterogeneity": 0.1222,
        "power_law_alpha": 2.3192,
        "triangles": 1558,
        "mean_clustering": 0.2376,
        "transitivity": 0.0900,
        "mean_shortest_path": 6.3110,
        "diameter": 19,
    }
    found = statistics(store.load("cora"), "link")
    assert {key: round(found[key], 4) for key in expected} == expected
