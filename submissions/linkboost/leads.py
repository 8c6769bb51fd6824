"""For a node without edges: a shortlist of the graph's nodes, and what speaks for each of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from spaces import SHARPNESS, Space, unit_rows

from tagboard import Graph
from tagboard.contract import count_words

SHORTLIST = 160
QUERIES_AT_ONCE = 128
TITLE_WORDS = (2, 8)


class Shortlists(NamedTuple):
    nodes: NDArray
    """[queries, length], the roughly likeliest first."""
    features: NDArray
    """[queries, length, features]."""


class Mentions:
    """A text's first words tend to be its name. Another text that holds the rare ones among them speaks of it."""

    def __init__(self, graph: Graph) -> None:
        self.has = csr_array(graph.word_counts > 0, dtype=np.float32)
        rarity = np.log(graph.num_nodes / self.has.sum(axis=0).clip(1)) / np.log(graph.num_nodes + 1)
        self.rare = self.has @ diags_array(rarity**6, dtype=np.float32)
        starts = (count_words([" ".join(text.split()[:words]) for text in graph.texts]) for words in TITLE_WORDS)
        weighted = (csr_array(each > 0) @ diags_array(rarity, dtype=np.float32) for each in starts)
        self.names = [unit_rows(each).power(2) for each in weighted]

    def of_names(self, queries: NDArray) -> list[NDArray]:
        """[nodes, queries]: the share of each node's name that a query holds; and the other way round."""
        both_ways = [(names, self.has) for names in self.names] + [(self.has, names) for names in self.names]
        return [(of_nodes @ of_queries[queries].T).toarray() for of_nodes, of_queries in both_ways]

    def of_rare_words(self, queries: NDArray) -> NDArray:
        return (self.rare @ self.has[queries].T).toarray()


class Leads:
    """Its matrices are [nodes, queries]. Without `use_edges`, none of them reads an edge."""

    def __init__(self, graph: Graph, spaces: list[Space], mentions: Mentions, use_edges: bool) -> None:
        self.graph, self.spaces, self.mentions, self.use_edges = graph, spaces, mentions, use_edges
        everyone = np.arange(graph.num_nodes)
        about = [np.log1p(graph.word_counts.sum(axis=1)), *(space.background(everyone)[2] for space in spaces)]
        self.about_texts = np.column_stack(about).astype(np.float32)
        if use_edges:
            self.degrees = degrees = graph.degrees.astype(np.float32)[:, None]
            # Each node has one vote, which its neighbours share.
            self.shared = csr_array(graph.adjacency @ diags_array(1 / degrees[:, 0].clip(1)))
            self.popularity = self.shared @ np.ones_like(degrees)
            company = self.shared.T @ np.log1p(degrees)
            self.about_nodes = np.hstack([np.log(degrees + 0.5), degrees == 0, np.log(self.popularity + 0.01), company])

    def shortlists(self, queries: NDArray) -> tuple[Shortlists, NDArray]:
        """Also the rough score of every node, between 0 and 1, which the shortlists are the top of."""
        itself, columns = (queries, np.arange(len(queries))), np.arange(len(queries))[:, None]
        cosines = [_dense(space.vectors @ space.vectors[queries].T) for space in self.spaces]
        names = self.mentions.of_names(queries)
        for each in (*cosines, *names):
            each[itself] = 0
        cosines.append(sum(cosines) * (1.5 / len(cosines)))
        likes = [np.exp(SHARPNESS * (each - each.max(axis=0))) for each in cosines]
        chances = [_shares(each) for each in (*likes, *(each**4 for each in names[:2]))]
        votes = [*self._votes(likes)] if self.use_edges else []
        rough = sum(chances) + sum(votes[::3]) + (self.popularity / len(self.popularity) if self.use_edges else 0)
        rough[itself] = 0
        nodes = _top(rough.T, min(SHORTLIST, len(rough)))

        def listed(matrix: NDArray) -> NDArray:
            return matrix[nodes, columns]

        features = [self.about_texts[nodes], self.about_texts[queries, None].repeat(nodes.shape[1], axis=1)]
        features += [*map(listed, names), np.log(listed(self.mentions.of_rare_words(queries)) + 1e-3)]
        features += [np.log(listed(each) + 1e-6) for each in (rough, *chances, *votes)]
        for each in cosines:
            features += [listed(each), listed(each) - each.max(axis=0)[:, None]]
        if self.use_edges:
            features.append(self.about_nodes[nodes])
            for cosine, like in zip(cosines, likes, strict=True):
                features += [listed(self.shared.T @ cosine), np.log(listed(self.shared.T @ like) + 1e-6)]
                broad = np.sqrt(np.sqrt(like)) * (self.degrees > 0)
                features.append(np.log(listed(self.graph.adjacency @ _shares(broad)) + 1e-4))
        return Shortlists(nodes, np.dstack(features).astype(np.float32)), rough / (1 + rough)

    def _votes(self, likes: list[NDArray]) -> Iterator[NDArray]:
        """What the nodes with similar texts link to: many such nodes, the few most similar, and two steps on."""
        for like in likes:
            voters = like * (self.degrees > 0)
            yield (near := self.shared @ _shares(voters))
            yield self.graph.adjacency @ _shares(voters * voters)
            yield self.shared @ near

    def with_guesses(self, lists: Shortlists, scores: NDArray) -> Shortlists:
        """A first ranking's best guesses stand in for the new node's neighbours."""
        scores, columns = scores - scores.max(axis=1, keepdims=True), np.arange(len(scores))[:, None]
        features = [lists.features, scores]
        for sharpness in (1, 2) if self.use_edges else ():
            guesses = np.zeros((self.graph.num_nodes, len(scores)), np.float32)
            guesses[lists.nodes, columns] = np.exp(sharpness * scores)
            guesses = _shares(guesses * (self.degrees > 0))
            near = self.shared @ guesses
            walks = (self.graph.adjacency @ guesses, near, self.shared @ near)
            features += [np.log(each[lists.nodes, columns] + 1e-5) for each in walks]
        return Shortlists(lists.nodes, np.dstack(features).astype(np.float32))


def _dense(matrix: NDArray | csr_array) -> NDArray:
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), np.float32)


def _shares(weights: NDArray) -> NDArray:
    return weights / weights.sum(axis=0).clip(1e-20)


def _top(scores: NDArray, count: int) -> NDArray:
    best = np.argpartition(-scores, count - 1)[:, :count]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)
