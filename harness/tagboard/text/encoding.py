"""Pretrained encodings of sets of texts, computed once. Only a miss loads torch, in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from tagboard.errors import TagboardError
from tagboard.files import digest_of, write_atomically
from tagboard.paths import cache_dir
from tagboard.progress import progress, say
from tagboard.schema.manifest import Encoder
from tagboard.text.corpus import read_texts, store_texts
from tagboard.text.hardware import precision_for, processor
from tagboard.text.hub import known_revision, model_folder
from tagboard.text.sealed import seal, sealed_tokens

type Confine = Callable[..., list[str]]
"""(command, readable paths, writable paths, *, environment) -> the command that runs it in a sandbox."""

_FORMAT = 1  # raise it when the same settings come to mean other numbers
_ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "TOKENIZERS_PARALLELISM": "false",
    # glibc would hand every large tensor back to the kernel, and fault the next one in page by page.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**31),
}


@dataclass(frozen=True)
class Encoded:
    """Each list has an item per set of texts."""

    embeddings: list[Path]
    token_states: list[Path]
    """Empty unless the encoder declares them."""
    tokens: list[int]
    revision: str
    precision: str
    parameters: int
    model_path: Path
    seconds_per_token: float
    """Tokenising included, on one thread."""
    peak_memory_bytes: int
    """Of the process that encoded."""


def encode(
    text_sets: Sequence[Path], encoder: Encoder, *, device: str = "cpu", confine: Confine | None = None
) -> Encoded:
    """`text_sets` are folders from `store_texts`."""
    model = model_folder(encoder)
    cache = _Cache(encoder, model.name, device, precision_for(device))
    if cache.missing(text_sets) or not cache.cost():
        with ExitStack() as locks:
            for text_set in sorted(set(cache.missing(text_sets))):  # one order for all, so no deadlock
                _wait_for(cache.embeddings(text_set).with_suffix(".lock"), locks, encoder)
            todo, time_on = cache.missing(text_sets), None if cache.cost() else text_sets[0]
            if todo or time_on:
                _fill(cache, todo, time_on, model, confine)
    return Encoded(
        embeddings=[cache.embeddings(each) for each in text_sets],
        token_states=[cache.token_states(each) for each in text_sets if encoder.token_states],
        tokens=[sealed_tokens(cache.embeddings(each)) or 0 for each in text_sets],
        revision=model.name,
        precision=cache.precision,
        model_path=model,
        **cache.cost(),
    )


def embed(
    texts: Sequence[str], encoder: Encoder, *, device: str = "cpu", confine: Confine | None = None
) -> tuple[NDArray, float]:
    """Embeddings [texts, d] of any texts, and the seconds that they take uncached on one thread."""
    encoder = encoder.model_copy(update={"token_states": False})
    encoded = encode([store_texts(list(texts) or ["."])], encoder, device=device, confine=confine)  # "." gives d
    embeddings = np.load(encoded.embeddings[0] / "embeddings.npy")[: len(texts)]
    return embeddings, encoded.seconds_per_token * encoded.tokens[0] if len(texts) else 0.0


def missing(text_sets: Sequence[Path], encoder: Encoder, device: str = "cpu") -> list[Path]:
    """The sets that `encode` would have to encode. Downloads nothing."""
    return _Cache(encoder, known_revision(encoder) or "", device, precision_for(device)).missing(text_sets)


@dataclass(frozen=True)
class _Cache:
    encoder: Encoder
    revision: str
    device: str
    precision: str

    def embeddings(self, text_set: Path) -> Path:
        return cache_dir("embeddings") / self._key(text_set.name)

    def token_states(self, text_set: Path) -> Path:
        return cache_dir("token-states") / self._key(text_set.name)

    def draft(self, text_set: Path) -> Path:
        return (self.token_states if self.encoder.token_states else self.embeddings)(text_set).with_suffix(".part")

    def missing(self, text_sets: Sequence[Path]) -> list[Path]:
        kinds = [self.embeddings, self.token_states] if self.encoder.token_states else [self.embeddings]
        return [each for each in dict.fromkeys(text_sets) if any(sealed_tokens(of(each)) is None for of in kinds)]

    def publish(self, text_set: Path, tokens: int) -> None:
        draft = self.draft(text_set)
        if self.encoder.token_states:
            seal([draft / "states.npy", draft / "offsets.npy"], self.token_states(text_set), tokens)
        if sealed_tokens(self.embeddings(text_set)) is None:  # else another run may be reading them
            seal([draft / "embeddings.npy"], self.embeddings(text_set), tokens)
        shutil.rmtree(draft)

    @property
    def cost_file(self) -> Path:
        return cache_dir("embeddings") / f"{self._key(processor(self.device))}.json"

    def cost(self) -> dict[str, Any]:
        try:
            cost = json.loads(self.cost_file.read_bytes())
            return {
                "parameters": int(cost["parameters"]),
                "seconds_per_token": float(cost["seconds_per_token"]),
                "peak_memory_bytes": int(cost["peak_memory_bytes"]),
            }
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return {}

    def _key(self, subject: str) -> str:
        encoder = self.encoder
        settings = (encoder.model, self.revision, encoder.pooling, encoder.prefix, encoder.max_tokens)
        return digest_of(map(str, (_FORMAT, *settings, self.precision, subject)))[:32]


def _wait_for(path: Path, locks: ExitStack, encoder: Encoder) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        locks.enter_context(FileLock(path, blocking=False))
    except Timeout:
        say(f"Waiting for another run that is encoding these texts with {encoder.model}")
        locks.enter_context(FileLock(path))


def _fill(cache: _Cache, todo: list[Path], time_on: Path | None, model: Path, confine: Confine | None) -> None:
    drafts = [cache.draft(each) for each in todo]
    for draft in drafts:
        draft.mkdir(parents=True, exist_ok=True)
    request = {
        "encoder": cache.encoder.model_dump(),
        "model": model,
        "device": cache.device,
        "precision": cache.precision,
        "passes": list(zip(todo, drafts, strict=True)),
        "time_on": time_on,
    }
    command = [sys.executable, "-P", "-m", "tagboard.text.passes", json.dumps(request, default=str)]
    if confine:
        threads = {name: os.environ[name] for name in ["OMP_NUM_THREADS"] if name in os.environ}
        readable = [model, *filter(None, [*todo, time_on])]
        command = confine(command, readable, drafts, environment=_ENVIRONMENT | threads)
    name, count = cache.encoder.model, sum(len(read_texts(each)) for each in todo)
    with (
        progress(f"Encoding {count:,} texts with {name}" if todo else f"Timing {name}", count or None) as advance,
        closing(_events(command, name)) as events,
    ):
        for event in events:
            if "advance" in event:
                advance(event["advance"])
            elif "finished" in event:
                cache.publish(todo[event["finished"]], event["tokens"])
            else:
                write_atomically(cache.cost_file, json.dumps(event))


def _events(command: list[str], model: str) -> Generator[dict[str, Any]]:
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | _ENVIRONMENT,
        ) as process,
    ):
        try:
            yield from (json.loads(line) for line in process.stdout or () if line.startswith(b"{"))
            status = process.wait()
        finally:
            process.kill()
        if status:
            log.seek(0)
            cause = "\n".join(log.read().strip().splitlines()[-12:]) or "Was it out of memory?"
            raise TagboardError(f"Encoding with {model} ended with status {status}. Run again to resume.\n{cause}")
