import numpy as np

from support.planted import communities
from tagboard.contract.graph import adjacency_matrix
from tagboard.data.draws import Stream
from tagboard.data.negatives import pairs_of
from tagboard.data.tfidf import Words
from tagboard.measures.probes import occlude


def test_thirds_on_paper():
    # Support: "all" 1.18 x 3/3, "some" 1.69 x 1/3, "own" 0. Neighbour 1 shares most, and 3 least.
    texts = ["All some, all own", "all some", "all x", "all x y z", "other"]
    star = adjacency_matrix(np.array([[0, 1], [0, 2], [0, 3]]), 5)
    probes = occlude(np.arange(5)[:, None], star, texts, Words(texts), Stream(0))
    assert probes.nodes.tolist() == [0]
    assert probes.texts == [["some, own"], ["All , all own"], ["All some, all"]]
    assert [pairs_of(keys).tolist() for keys in probes.cuts] == [[[0, 1]], [[0, 2]], [[0, 3]]]


def test_probes_share_no_neighbour():
    dataset = communities(nodes=3000)
    adjacency = dataset.graph.adjacency
    probes = occlude(np.arange(3000)[:, None], adjacency, dataset.texts, dataset.words, Stream(0))
    closed = [*probes.nodes, *adjacency[probes.nodes].indices]
    assert len(probes.nodes) == 128
    assert len(closed) == len(set(closed))
