"""Random draws that are the same on every platform and with every library version."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

_PREFIX = 1  # part of every frozen draw. A setting that changes its draws raises its own version instead


def text_keys(texts: Iterable[str]) -> NDArray:
    """A uint64 hash of each text."""
    return np.frombuffer(b"".join([hashlib.blake2b(t.encode(), digest_size=8).digest() for t in texts]), "<u8")


def _mix(values: NDArray) -> NDArray:
    """SplitMix64's output function, a bijection on uint64."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)


class Stream:
    """A counter-based generator: a draw is a pure function of the stream's name and its counters."""

    def __init__(self, *name: str | int) -> None:
        self._name = name
        self._key = text_keys(["/".join(map(str, (_PREFIX, *name)))])

    def branch(self, *name: str | int) -> Stream:
        return Stream(*self._name, *name)

    def bits(self, *counters: ArrayLike) -> NDArray:
        """One uint64 for each element of the broadcast counters."""
        state = self._key
        for counter in counters:
            step = np.atleast_1d(counter).astype(np.uint64) + np.uint64(1)
            state = _mix(state + step * np.uint64(0x9E3779B97F4A7C15))
        return state

    def below(self, limit: int, *counters: ArrayLike) -> NDArray:
        return (self.bits(*counters) % np.uint64(limit)).astype(np.int64)

    def order(self, *counters: ArrayLike) -> NDArray:
        """The positions of the counters, shuffled."""
        return np.argsort(self.bits(*counters), kind="stable")

    def permutation(self, size: int) -> NDArray:
        return self.order(np.arange(size))

    def distinct(self, limit: int, size: int) -> NDArray:
        """`size` different numbers below `limit` (all of them if there are fewer), uniformly and in random order."""
        if limit <= 4 * size:
            return self.permutation(limit)[:size]
        attempts = size + size // 2 + 8
        while True:
            drawn = self.below(limit, np.arange(attempts))
            first = np.unique(drawn, return_index=True)[1]
            if len(first) >= size:
                return drawn[np.sort(first)[:size]]
            attempts *= 2
