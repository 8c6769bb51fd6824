"""Pretrained encodings of sets of texts, computed once. Only a miss loads torch, in a process of its own."""

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagboard.files import built_once, digest_of, is_whole
from tagboard.paths import cache_dir
from tagboard.progress import progress, say
from tagboard.schema.manifest import Encoder
from tagboard.text.child import Child, Confine
from tagboard.text.corpus import read_texts, store_texts
from tagboard.text.drafts import fill_draft
from tagboard.text.hardware import precision_for, processor
from tagboard.text.hub import known_revision, model_folder

_FORMAT = 2  # raise it when the same settings come to mean other numbers
_TIMED_TEXTS = 256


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
    with closing(Encoding(encoder, device, confine)) as encoding:
        return encoding.encode(text_sets)


def embed(
    texts: Sequence[str], encoder: Encoder, *, device: str = "cpu", confine: Confine | None = None
) -> tuple[NDArray, float]:
    """Embeddings [texts, d] of any texts, and the seconds that they take uncached on one thread."""
    with closing(Encoding(encoder.model_copy(update={"token_states": False}), device, confine)) as encoding:
        return encoding.embed(texts)


def missing(text_sets: Sequence[Path], encoder: Encoder, device: str = "cpu") -> list[Path]:
    """The sets that `encode` would have to encode. Downloads nothing."""
    return _Cache(encoder, known_revision(encoder) or "", precision_for(device)).missing(text_sets)


class Encoding:
    """One encoder, whose process starts at the first miss and stays until `close`."""

    def __init__(self, encoder: Encoder, device: str = "cpu", confine: Confine | None = None) -> None:
        self._encoder, self._device, self._model = encoder, device, model_folder(encoder)
        self._cache = _Cache(encoder, self._model.name, precision_for(device))
        settings = {"encoder": encoder.model_dump(), "device": device, "precision": self._cache.precision}
        self._child = Child("tagboard.text.passes", encoder.model, self._model, settings, confine)

    def stop(self) -> None:
        """From any thread."""
        self._child.stop()

    def close(self) -> None:
        self._child.close()

    def encode(self, text_sets: Sequence[Path]) -> Encoded:
        cache = self._cache
        if todo := cache.missing(text_sets):
            count = sum(len(read_texts(each)) for each in todo)
            with progress(f"Encoding {count:,} texts with {self._encoder.model}", count) as advance:
                for text_set in todo:
                    self._build(text_set, advance)
        embeddings = [cache.embeddings(each) for each in text_sets]
        facts = [_read_facts(folder) for folder in embeddings]
        return Encoded(
            embeddings=embeddings,
            token_states=[cache.token_states(each) for each in text_sets if self._encoder.token_states],
            tokens=[each["tokens"] for each in facts],
            revision=self._model.name,
            precision=cache.precision,
            model_path=self._model,
            peak_memory_bytes=max(each["peak_memory_bytes"] for each in facts),
            **_read_facts(built_once(cache.timing(self._device), partial(self._time, text_sets[0]))),
        )

    def embed(self, texts: Sequence[str]) -> tuple[NDArray, float]:
        encoded = self.encode([store_texts(list(texts) or ["."])])  # no texts still need a width
        embeddings = np.load(encoded.embeddings[0] / "embeddings.npy")[: len(texts)]
        return embeddings, encoded.seconds_per_token * encoded.tokens[0] if len(texts) else 0.0

    def _build(self, text_set: Path, advance: Callable[[float], None]) -> None:
        def fill(draft: Path) -> None:
            tokens = fill_draft(draft, read_texts(text_set), self._child, advance)
            _write_facts(draft, {"tokens": tokens, "peak_memory_bytes": self._child.peak_memory_bytes})

        waiting = partial(say, f"Waiting for another run that is encoding these texts with {self._encoder.model}")
        built = partial(built_once, resumes=True, on_wait=waiting)
        if self._encoder.token_states:  # one pass gives both
            states = built(self._cache.token_states(text_set), fill)
            built(self._cache.embeddings(text_set), partial(_copy_embeddings, states))
        else:
            built(self._cache.embeddings(text_set), fill)

    def _time(self, text_set: Path, draft: Path) -> None:
        texts = read_texts(text_set)
        spread = np.random.default_rng(0).permutation(len(texts))[:_TIMED_TEXTS].tolist()
        [timing] = self._child.call("time", texts=[texts[row] for row in spread])
        _write_facts(draft, timing)


@dataclass(frozen=True)
class _Cache:
    encoder: Encoder
    revision: str
    precision: str

    def embeddings(self, text_set: Path) -> Path:
        return cache_dir("embeddings") / self._key(text_set.name)

    def token_states(self, text_set: Path) -> Path:
        return cache_dir("token-states") / self._key(text_set.name)

    def timing(self, device: str) -> Path:
        return cache_dir("embeddings") / self._key(processor(device))

    def missing(self, text_sets: Sequence[Path]) -> list[Path]:
        kinds = [self.embeddings, self.token_states] if self.encoder.token_states else [self.embeddings]
        return [each for each in dict.fromkeys(text_sets) if not all(is_whole(of(each)) for of in kinds)]

    def _key(self, subject: str) -> str:
        encoder = self.encoder
        settings = (encoder.model, self.revision, encoder.pooling, encoder.prefix, encoder.max_tokens)
        return digest_of(map(str, (_FORMAT, *settings, self.precision, subject)))[:32]


def _copy_embeddings(token_states: Path, draft: Path) -> None:
    for name in ("embeddings.npy", "facts.json"):
        shutil.copyfile(token_states / name, draft / name)


def _write_facts(folder: Path, facts: dict[str, Any]) -> None:
    (folder / "facts.json").write_text(json.dumps(facts))


def _read_facts(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "facts.json").read_bytes())
