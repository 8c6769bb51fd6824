import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer

from support.neural import communities
from tagboard.contract import Graph
from tagboard.models import GraphView, make_features

TEXTS = ["graph graph neural", "neural text", "", "text text text model graph"]


@pytest.mark.parametrize("name", ["words", "tfidf"])
def test_word_inputs_equal_scikit_learns_with_the_vocabulary_of_fit(name):
    later = ["model unseen graph", "neural neural text", "unseen"]
    ours = make_features(name, Graph(TEXTS, []), 4).inputs(Graph(later + TEXTS, [])).toarray()
    vectorizer = TfidfVectorizer(sublinear_tf=True, use_idf=name == "tfidf").fit(TEXTS)
    theirs = vectorizer.transform(later + TEXTS).toarray()
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-6)


def test_the_commonest_words_are_kept():
    features = make_features("words", Graph(TEXTS, []), 4, max_words=3)
    assert features.inputs(Graph(["model", "graph", "neural", "text"], [])).sum(1).tolist() == [0, 1, 1, 1]


def test_a_graph_without_words_gives_finite_features():
    graph = Graph(["", ""], [])
    assert make_features("words", graph, 4, 0.5)(GraphView(graph)).tolist() == [[0] * 4] * 2


def test_sparse_dropout_varies_and_keeps_the_mean():
    torch.manual_seed(0)
    view = GraphView(Graph(TEXTS, []))
    features = make_features("words", view.graph, 4, 0.7)
    draws = torch.stack([features(view) for _ in range(1000)])
    assert draws.std(0).max() > 0.3
    torch.testing.assert_close(draws.mean(0), features.eval()(view), atol=0.12, rtol=0)


def test_the_offset_and_scale_of_an_encoder_do_not_matter():
    def features(embeddings):
        torch.manual_seed(0)
        graph = Graph([""] * len(embeddings), [], embeddings={"text": embeddings})
        return make_features("text", graph, 4).eval()(GraphView(graph))

    embeddings = communities().embeddings["text"]
    torch.testing.assert_close(features(embeddings), features(20 * embeddings + 5))
