"""The ways of looking at a node: its words, its embedding, and those of the nodes around it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr
from scipy.sparse import csr_array, diags_array, eye_array, sparray

from tagboard import Graph
from tagboard.contract import count_words

TOPICS, BROAD_TOPICS = 128, 64


def unit(rows: NDArray) -> NDArray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)


def diffuse(step: sparray, values: NDArray, hops: int = 6, restart: float = 0.1) -> NDArray:
    """Personalised PageRank, cut short: each row becomes a weighted mean of the rows around it."""
    spread = values
    for _ in range(hops):
        spread = (1 - restart) * (step @ spread) + restart * values
    return spread


def main_directions(rows: NDArray | csr_array, rng: np.random.Generator) -> NDArray:
    """[columns, at most TOPICS]: the leading right singular vectors, by subspace iteration."""
    basis = rng.standard_normal((rows.shape[1], min(TOPICS, *rows.shape)), np.float32)
    for _ in range(3):
        basis = qr(rows.T @ (rows @ basis), mode="economic")[0]
    projected = rows @ basis
    return basis @ np.linalg.eigh(projected.T @ projected).eigenvectors[:, ::-1]


class Reader:
    """What one graph's texts teach without labels: which words are rare, and along which topics texts differ."""

    def __init__(self, graph: Graph, use_edges: bool, use_encoder: bool, rng: np.random.Generator) -> None:
        self.use_edges, self.use_encoder = use_edges, use_encoder
        texts_with = np.bincount(graph.word_counts.indices)
        self.vocabulary = np.flatnonzero(texts_with > 1)
        self.rarity = np.log((1 + graph.num_nodes) / texts_with[self.vocabulary]).astype(np.float32)
        words, embeddings = self.tfidf(graph.word_counts), self.embeddings(graph)
        self.word_topics = main_directions(words, rng)
        self.mean_topics = (words @ self.word_topics).mean(axis=0)
        self.mean_embedding = embeddings.mean(axis=0)
        self.encoder_topics = main_directions(unit(embeddings - self.mean_embedding), rng)

    def tfidf(self, counts: csr_array) -> csr_array:
        words = counts[:, self.vocabulary]
        words.data = (1 + np.log(words.data)) * self.rarity[words.indices]
        return _rows_over(words, np.sqrt((words * words).sum(axis=1)))

    def topics_of(self, texts: Sequence[str]) -> NDArray:
        return unit(self.tfidf(count_words(texts)) @ self.word_topics)

    def embeddings(self, graph: Graph) -> NDArray:
        return unit(graph.embeddings["text"]) if self.use_encoder else np.zeros((graph.num_nodes, 0), np.float32)


class Views:
    """A graph as a `Reader` sees it, with a row per node. The halves see no edges, or embeddings of no width."""

    def __init__(self, reader: Reader, graph: Graph) -> None:
        self.num_nodes = graph.num_nodes
        self.words = reader.tfidf(graph.word_counts)
        self.word_topics = unit(self.words @ reader.word_topics - reader.mean_topics)
        self.embeddings = reader.embeddings(graph)
        self.centred_embeddings = unit(self.embeddings - reader.mean_embedding)
        self.encoder_topics = self.centred_embeddings @ reader.encoder_topics

        edges = graph if reader.use_edges else graph.with_edges([])
        self.degrees = edges.degrees.astype(np.float32)
        self.neighbour_mean = _rows_over(edges.adjacency, self.degrees)
        # A hub says little about any one of its neighbours.
        links = (edges.adjacency + eye_array(graph.num_nodes, dtype=np.float32)) / np.sqrt(1 + self.degrees)
        self.step = _rows_over(links, links.sum(axis=1))

    @cached_property
    def topics(self) -> NDArray:
        """The broad ones come first."""
        parts = (self.word_topics, self.encoder_topics)
        return np.hstack([part[:, :BROAD_TOPICS] for part in parts] + [part[:, BROAD_TOPICS:] for part in parts])

    @cached_property
    def broad_topics(self) -> NDArray:
        return self.topics[:, : sum(min(BROAD_TOPICS, x.shape[1]) for x in (self.word_topics, self.encoder_topics))]

    @cached_property
    def topics_around(self) -> NDArray:
        return unit(diffuse(self.step, self.topics))

    @cached_property
    def broad_topics_around(self) -> NDArray:
        return self.topics_around[:, : self.broad_topics.shape[1]]

    @cached_property
    def popularity(self) -> NDArray:
        """The node's own and its neighbours', on about the topics' scale."""
        own = 0.3 * np.log1p(self.degrees)
        return np.column_stack([own, self.neighbour_mean @ own])

    @cached_property
    def company(self) -> NDArray:
        """The neighbours without the node. It tells a class even where linked nodes never share one."""
        return np.hstack([self.neighbour_mean @ self.broad_topics, self.popularity])


def _rows_over(matrix: sparray, divisors: NDArray) -> csr_array:
    return csr_array(diags_array(1 / divisors.clip(1e-6)) @ matrix, dtype=np.float32)
