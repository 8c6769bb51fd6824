"""The graph that a model is handed."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from tagboard.contract.token_states import TokenStates
from tagboard.contract.words import count_words, fold_columns

if TYPE_CHECKING:
    from torch_geometric.data import Data

DENSE_WORD_COLUMNS = 4096


def adjacency_matrix(edges: NDArray, num_nodes: int) -> csr_array:
    """The symmetric 0/1 float32 matrix of edges [E, 2], with sorted rows and no self-loops."""
    ends = edges[edges[:, 0] != edges[:, 1]].T.astype(np.int32)
    rows, columns = ends.ravel(), ends[::-1].ravel()
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(num_nodes, num_nodes))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


class Graph:
    """An immutable, undirected, simple graph with a text on each node. Copy an array before changing it."""

    texts: Sequence[str]
    embeddings: Mapping[str, NDArray]
    """float32 [n, d] for each declared encoder."""
    token_states: Mapping[str, TokenStates]
    """For each encoder that declares `token_states`."""
    _edges: NDArray

    def __init__(
        self,
        texts: Sequence[str],
        edges: ArrayLike,
        *,
        word_counts: csr_array | None = None,
        embeddings: Mapping[str, NDArray] | None = None,
        token_states: Mapping[str, TokenStates] | None = None,
    ) -> None:
        """`edges` is [E, 2], in either direction or both."""
        vars(self).update(
            texts=texts,
            _edges=np.asarray(edges, np.int64).reshape(-1, 2),
            embeddings=MappingProxyType(dict(embeddings or {})),
            token_states=MappingProxyType(dict(token_states or {})),
        )
        if word_counts is not None:
            vars(self)["word_counts"] = word_counts

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"A Graph is immutable: keep '{name}' on your model, or use `with_edges`.")

    def __repr__(self) -> str:
        return f"Graph({self.num_nodes:,} nodes, {len(self.edges):,} edges)"

    @property
    def num_nodes(self) -> int:
        return len(self.texts)

    @cached_property
    def adjacency(self) -> csr_array:
        """float32 [n, n], symmetric, with sorted rows."""
        return adjacency_matrix(self._edges, self.num_nodes)

    @cached_property
    def degrees(self) -> NDArray:
        return np.diff(self.adjacency.indptr).astype(np.int64)

    @cached_property
    def edge_index(self) -> NDArray:
        """int64 [2, 2E]: both directions, sorted."""
        return np.stack([np.repeat(np.arange(self.num_nodes), self.degrees), self.adjacency.indices])

    @cached_property
    def edges(self) -> NDArray:
        """int64 [E, 2]: each edge once, the smaller node first, sorted."""
        return self.edge_index.T[self.edge_index[0] < self.edge_index[1]]

    @cached_property
    def word_counts(self) -> csr_array:
        """float32 [n, WORD_COLUMNS]. The columns are hashed, and so the same for every dataset."""
        return count_words(self.texts)

    def with_edges(self, edges: ArrayLike) -> Graph:
        """The same nodes and features with other edges [E, 2]."""
        return Graph(
            self.texts,
            edges,
            word_counts=vars(self).get("word_counts"),
            embeddings=self.embeddings,
            token_states=self.token_states,
        )

    def to_pyg(self, features: str = "words") -> Data:
        """`x` holds the word counts, folded into 4,096 dense columns, or the named encoder's embeddings."""
        import torch
        from torch_geometric.data import Data

        if features == "words":
            x = torch.from_numpy(fold_columns(self.word_counts, DENSE_WORD_COLUMNS).toarray())
        elif features in self.embeddings:
            x = torch.tensor(self.embeddings[features])
        else:
            raise KeyError(f"No encoder '{features}': declare it as [encoders.{features}] in the manifest.")
        return Data(x=x, edge_index=torch.tensor(self.edge_index), num_nodes=self.num_nodes)
