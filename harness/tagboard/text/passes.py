"""The process that encodes: `python -m tagboard.text.passes REQUEST`. It reports in JSON lines."""

import json
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from numpy.lib.format import open_memmap
from numpy.typing import NDArray
from torch import Tensor

from tagboard.checkpoint import Checkpoint
from tagboard.errors import TagboardError
from tagboard.files import write_atomically
from tagboard.schema.manifest import Encoder
from tagboard.stopwatch import clock
from tagboard.text.corpus import read_texts
from tagboard.text.hardware import peak_memory_bytes
from tagboard.text.packed import PackedEncoder
from tagboard.text.recipe import plain_recipe, read_json

_SAVE_EVERY_SECONDS = 20
_TOKENIZE_AT_ONCE = 4096
_TIMED_SAMPLES = 3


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


class Tokenized:
    def __init__(self, network: Network, texts: Sequence[str], prefix: str) -> None:
        self.network = network
        self.tokens: list[NDArray] = []
        for start in range(0, len(texts), _TOKENIZE_AT_ONCE):
            some = [prefix + text for text in texts[start : start + _TOKENIZE_AT_ONCE]]
            self.tokens += [np.array(ids, np.int32) for ids in network.tokenize(some)]
        self.lengths = np.array([len(ids) for ids in self.tokens], np.int64)

    def batches(self, skip: int = 0, lanes: int = 1) -> Iterator[tuple[NDArray, Tensor, Tensor]]:
        """Texts' numbers, embeddings and states, in order. `lanes` batches are encoded at a time."""
        if lanes == 1:
            yield from map(self._encode, self._rows(skip))
            return
        with ThreadPoolExecutor(lanes, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield from pool.map(self._encode, self._rows(skip))

    def _rows(self, skip: int) -> Iterator[NDArray]:
        """The longest texts come first, so a lack of memory shows at once."""
        order = np.argsort(-self.lengths, kind="stable")
        while skip < len(order):
            yield (rows := order[skip : skip + max(1, self.network.batch_tokens // self.lengths[order[skip]])])
            skip += len(rows)

    @torch.inference_mode()
    def _encode(self, rows: NDArray) -> tuple[NDArray, Tensor, Tensor]:
        tokens = torch.from_numpy(np.concatenate([self.tokens[row] for row in rows], dtype=np.int64))
        embeddings, states = self.network(tokens, self.lengths[rows].tolist())
        return rows, embeddings.float().cpu(), states


def encode_set(network: Network, texts: Sequence[str], encoder: Encoder, draft: Path, lanes: int = 1) -> int:
    """Fills `draft`, from where an earlier process stopped. Returns the number of tokens."""
    tokenized = Tokenized(network, texts, encoder.prefix)
    offsets = np.concatenate([[0], tokenized.lengths.cumsum()])
    arrays, done = _resumed(draft)
    _report(advance=tokenized.lengths[np.argsort(-tokenized.lengths)[:done]].sum() / offsets[-1] * len(texts))
    saved = time.monotonic()
    for rows, embeddings, states in tokenized.batches(done, lanes):
        if not arrays:
            arrays["embeddings"] = _create(draft / "embeddings.npy", "float32", len(texts), embeddings)
            if encoder.token_states:
                arrays["states"] = _create(draft / "states.npy", "float16", int(offsets[-1]), states)
        if not embeddings.isfinite().all():
            raise TagboardError("Its output is not finite. Try TAGBOARD_PRECISION=float32.")
        arrays["embeddings"][rows] = embeddings.numpy()
        if encoder.token_states:
            halves = states.float().clamp(-65504, 65504).half().cpu().split(tokenized.lengths[rows].tolist())
            for row, half in zip(rows, halves, strict=True):
                arrays["states"][offsets[row] : offsets[row + 1]] = half.numpy()
        done += len(rows)
        if time.monotonic() - saved > _SAVE_EVERY_SECONDS or done == len(texts):
            for array in arrays.values():
                array.flush()
            write_atomically(draft / "progress.json", json.dumps({"done": done, "arrays": list(arrays)}))
            saved = time.monotonic()
        _report(advance=len(states) / offsets[-1] * len(texts))
    np.save(draft / "offsets.npy", offsets)
    return int(offsets[-1])


def _resumed(draft: Path) -> tuple[dict[str, np.memmap], int]:
    try:
        progress = read_json(draft / "progress.json") or {"done": 0, "arrays": []}
        for name in progress["arrays"]:
            np.load(draft / f"{name}.npy", mmap_mode="r")  # fails on a short file, which "r+" would extend
        return {name: open_memmap(draft / f"{name}.npy", "r+") for name in progress["arrays"]}, progress["done"]
    except OSError, ValueError, EOFError:
        return {}, 0


def _create(path: Path, dtype: str, rows: int, like: Tensor) -> np.memmap:
    return open_memmap(path, "w+", dtype, (rows, like.shape[1]))


def seconds_per_token(network: Network, texts: Sequence[str], prefix: str) -> float:
    """Tokenising and encoding on one thread: the median of a few passes over an even sample of the texts."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    spread = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:256].tolist()]
    totals = Tokenized(network, spread, prefix).lengths.cumsum()
    sample = spread[: np.searchsorted(totals, 1500) + 1]
    rates = []
    for _ in range(_TIMED_SAMPLES):
        start = clock()
        tokens = sum(len(states) for _, _, states in Tokenized(network, sample, prefix).batches())
        rates.append((clock() - start) / tokens)
    torch.set_num_threads(threads)
    return statistics.median(rates)


def _report(**event: Any) -> None:
    print(json.dumps(event), flush=True)


@torch.inference_mode()
def main(request: dict[str, Any]) -> None:
    encoder = Encoder.model_validate(request["encoder"])
    network = load_network(Path(request["model"]), encoder, request["device"], request["precision"])
    lanes = 1
    if isinstance(network, PackedEncoder):
        # A batch for each thread. Threads that share one wait for each other, above all on a busy machine.
        lanes = torch.get_num_threads()
        torch.set_num_threads(1)
    for index, (text_set, draft) in enumerate(request["passes"]):
        _report(finished=index, tokens=encode_set(network, read_texts(Path(text_set)), encoder, Path(draft), lanes))
    if request["time_on"]:
        rate = seconds_per_token(network, read_texts(Path(request["time_on"])), encoder.prefix)
        _report(seconds_per_token=rate, parameters=network.parameters, peak_memory_bytes=peak_memory_bytes())


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]))
    except TagboardError as error:
        sys.exit(str(error))
