"""Word2Vec, learned from the graph's own texts."""

import numpy as np
from gensim.models import Word2Vec
from numpy.typing import NDArray

from tagboard.contract import Graph, count_words, split_words


class MeanWordVectors:
    """Called with a graph, gives the direction of each text's summed word vectors, [n, width]."""

    def __init__(self, graph: Graph, seed: int, width: int = 64, epochs: int = 10) -> None:
        sentences = [split_words(text) for text in graph.texts]
        model = Word2Vec(vector_size=width, window=20, sample=1e-4, alpha=0.1, min_count=2, workers=1, seed=seed)
        model.build_vocab(sentences)
        if not len(model.wv):
            raise ValueError("Word2Vec has nothing to learn from: no word occurs twice in the texts.")
        model.train(sentences, total_examples=len(sentences), epochs=epochs)
        self.columns = count_words(model.wv.index_to_key).indices
        self.vectors = model.wv.vectors

    def __call__(self, graph: Graph) -> NDArray:
        sums = graph.word_counts[:, self.columns].log1p() @ self.vectors
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
