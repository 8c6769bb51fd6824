"""The input of an encoder's last block, for entries that fine-tune that block."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


class TokenStates:
    """One float16 [tokens, width] matrix per node, read from disk on demand.

    Node i's tokens are rows `starts[i] : starts[i] + lengths[i]` of `blocks[block_of[i]]`.
    """

    def __init__(self, blocks: Sequence[NDArray], block_of: NDArray, starts: NDArray, lengths: NDArray) -> None:
        self.blocks, self.block_of, self.starts, self.lengths = blocks, block_of, starts, lengths
        self.width: int = blocks[0].shape[1]

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, node: int) -> NDArray:
        start = self.starts[node]
        return self.blocks[self.block_of[node]][start : start + self.lengths[node]]

    def first(self, nodes: NDArray) -> NDArray:
        """float16 [B, width]: the state of each text's first token."""
        states, blocks = np.empty((len(nodes), self.width), np.float16), self.block_of[nodes]
        for block in np.unique(blocks):
            states[blocks == block] = self.blocks[block][self.starts[nodes[blocks == block]]]
        return states

    def padded(self, nodes: NDArray) -> tuple[NDArray, NDArray]:
        """float32 states [B, T, width] and the mask [B, T] of real tokens."""
        lengths = self.lengths[nodes]
        states = np.zeros((len(nodes), lengths.max(initial=0), self.width), np.float32)
        for row, node in enumerate(nodes):
            states[row, : lengths[row]] = self[node]
        return states, np.arange(states.shape[1]) < lengths[:, None]
