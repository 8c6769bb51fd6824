"""The process that holds an encoder."""

import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tagboard.checkpoint import Checkpoint
from tagboard.errors import TagboardError
from tagboard.schema.manifest import Encoder
from tagboard.stopwatch import clock
from tagboard.text.child import Event, serve
from tagboard.text.packed import PackedEncoder
from tagboard.text.recipe import plain_recipe

_TIMED_SAMPLES, _TIMED_TOKENS = 3, 1500


class Network(Protocol):
    parameters: int
    batch_tokens: int

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]: ...

    def __call__(self, tokens: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        """Embeddings [texts, d] and the last block's input [tokens, width], of texts laid end to end."""


def load_network(folder: Path, encoder: Encoder, device: str, precision: str) -> Network:
    dtype, recipe = getattr(torch, precision), plain_recipe(folder, encoder)
    if recipe and device == "cpu" and Checkpoint.can_read(folder) and (folder / "tokenizer.json").is_file():
        return PackedEncoder(folder, recipe, dtype)
    from tagboard.text.padded import PaddedEncoder  # its imports take seconds

    return PaddedEncoder(folder, encoder, device, dtype)


class Passes:
    """Takes a set's texts in pieces, then encodes them. Each public method answers a `Child.call`."""

    def __init__(self, folder: str, encoder: dict[str, Any], device: str, precision: str) -> None:
        self.encoder = Encoder.model_validate(encoder)
        self.network = load_network(Path(folder), self.encoder, device, precision)
        self.taken: list[NDArray] = []
        self.lanes = 1
        if isinstance(self.network, PackedEncoder):
            # A batch for each thread. Threads that share one wait for each other, above all on a busy machine.
            self.lanes = torch.get_num_threads()
            torch.set_num_threads(1)

    def take(self, texts: list[str]) -> Iterator[Event]:
        tokens = self._tokenize(texts)
        self.taken += tokens
        yield {"lengths": np.array([len(ids) for ids in tokens], np.int64)}

    def encode(self, skip: int) -> Iterator[Event]:
        """The texts that were taken, but for the `skip` longest."""
        tokens, self.taken = self.taken, []
        encode, batches = partial(self._encode, tokens), self._batches(tokens, skip)
        if self.lanes == 1:
            yield from map(encode, batches)
            return
        with ThreadPoolExecutor(self.lanes, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield from pool.map(encode, batches, buffersize=4 * self.lanes)

    def time(self, texts: list[str]) -> Iterator[Event]:
        """Tokenising and encoding on one thread: the median of a few passes over the first texts."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        totals = np.cumsum([len(ids) for ids in self._tokenize(texts)])
        sample = texts[: np.searchsorted(totals, _TIMED_TOKENS) + 1]
        rates = []
        for _ in range(_TIMED_SAMPLES):
            start, tokens = clock(), self._tokenize(sample)
            for rows in self._batches(tokens):
                self._encode(tokens, rows)
            rates.append((clock() - start) / sum(map(len, tokens)))
        torch.set_num_threads(threads)
        yield {"seconds_per_token": statistics.median(rates), "parameters": self.network.parameters}

    def _tokenize(self, texts: Sequence[str]) -> list[NDArray]:
        return [
            np.array(ids, np.int32) for ids in self.network.tokenize([self.encoder.prefix + each for each in texts])
        ]

    def _batches(self, tokens: list[NDArray], skip: int = 0) -> Iterator[NDArray]:
        """The longest texts come first, so a lack of memory shows at once."""
        order = np.argsort([-len(ids) for ids in tokens], kind="stable")
        while skip < len(order):
            yield (rows := order[skip : skip + max(1, self.network.batch_tokens // len(tokens[order[skip]]))])
            skip += len(rows)

    @torch.inference_mode()
    def _encode(self, tokens: list[NDArray], rows: NDArray) -> Event:
        batch = [tokens[row] for row in rows]
        embeddings, states = self.network(torch.from_numpy(np.concatenate(batch, dtype=np.int64)), [*map(len, batch)])
        if not embeddings.isfinite().all():
            raise TagboardError("Its output is not finite. Try TAGBOARD_PRECISION=float32.")
        event = {"rows": rows, "embeddings": embeddings.float().cpu().numpy()}
        if self.encoder.token_states:
            event["states"] = states.float().clamp(-65504, 65504).half().cpu().numpy()
        return event


if __name__ == "__main__":
    serve(Passes)
