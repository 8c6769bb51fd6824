import networkx as nx
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from support.planted import communities
from tagboard.data.hard_negatives import rounded


def test_hard_negatives_are_the_best_by_networkx_and_scikit_learn():
    dataset = communities(nodes=700)
    split = dataset.link_split(0)
    visible = nx.Graph(split.visible.tolist())
    visible.add_nodes_from(range(700))
    words = TfidfVectorizer(token_pattern=r"\w+").fit_transform(dataset.texts)
    assert (dataset.words.tfidf @ dataset.words.tfidf.T).toarray() == pytest.approx((words @ words.T).toarray())
    for row, column in [(0, 0), (1, 1), (40, 0)]:
        kept = split.test[row, column]
        others = np.setdiff1d(np.arange(700), [kept, *dataset.graph.adjacency[[kept]].indices])
        start = {kept: 1}
        pagerank = nx.pagerank(visible, personalization=start, nstart=start, tol=1e-12, max_iter=500)
        heuristics = np.array(
            [
                [score for *_, score in nx.resource_allocation_index(visible, [(kept, other) for other in others])],
                [pagerank[other] for other in others],
                (words[others] @ words[kept].T).toarray()[:, 0],
            ]
        )
        ranks = np.where(heuristics > 0, (heuristics[:, None] > heuristics[:, :, None]).sum(axis=2), 999).min(axis=0)
        chosen = np.isin(others, split.hard_lists[row, column])
        assert chosen.sum() == 250
        # Ties, and PageRank's last digits after 50 steps, may move the border a few places.
        assert ranks[chosen].max() <= ranks[~chosen].min() + 5


def test_scores_are_rounded_to_nine_significant_digits():
    assert rounded(np.array([0.1 + 0.2, 1.23456789499e-7])).tolist() == rounded(np.array([0.3, 1.23456789e-7])).tolist()
    assert np.diff(rounded(np.array([1.23456789, 1.23456790]))) > 0
