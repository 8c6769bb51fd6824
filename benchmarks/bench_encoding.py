"""Encoding with MiniLM, against sentence-transformers at the backend and batch size that are fastest here."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.typing import NDArray
from timing import Row, seconds

import tagboard
from tagboard.schema.entries import find_entry
from tagboard.text import encoding
from tagboard.text.hardware import precision_for
from tagboard.text.hub import model_folder

MINILM = find_entry("sbert").manifest.encoders["text"]
PEER = Path(__file__).with_name("plain_encoder.py")
BATCH_SIZES = (2, 8, 32)
TRIAL_TEXTS = 256
LEAST_COSINE = 0.999


@dataclass(frozen=True)
class Backend:
    name: str
    python: Path
    model: Path
    home: Path

    @classmethod
    def installed(cls, name: str, model: Path, home: Path) -> Backend:
        """In an environment of its own, since each needs an older transformers than Tagboard does."""
        uv, python = [sys.executable, "-m", "uv", "--quiet"], home / name / "bin/python"
        subprocess.run([*uv, "venv", "--python", sys.executable, home / name], check=True)
        wanted = ["--python", python, f"sentence-transformers[{name}]"]
        subprocess.run([*uv, "pip", "install", *wanted], check=True, cwd=home)
        backend = cls(name, python, home / name / "model", home)
        backend._run("export", name, model, backend.model)
        return backend

    def encode(self, texts: list[str], batch_size: int) -> float:
        """The seconds that it took once the model was loaded."""
        return float(self._run("encode", self.name, self.model, batch_size, given=json.dumps(texts)).split()[-1])

    def least_cosine(self, ours: NDArray) -> float:
        theirs = np.load(self.home / "embeddings.npy")
        return float((np.vecdot(ours, theirs) / np.sqrt(np.vecdot(ours, ours) * np.vecdot(theirs, theirs))).min())

    def _run(self, *arguments: object, given: str = "") -> str:
        # Both runtimes report their use to their makers unless they are told not to.
        (self.home / "intel").mkdir(exist_ok=True)
        (self.home / "intel/openvino_telemetry").write_text("0")
        environment = os.environ | {"HOME": str(self.home), "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1"}
        command = [self.python, PEER, *map(str, arguments)]
        return subprocess.check_output(command, input=given, text=True, cwd=self.home, env=environment)


def fastest(backends: list[Backend], sample: list[str]) -> tuple[Backend, int, dict[str, float]]:
    """The best backend and batch size on a sample, and each backend's best time."""
    ours, trials = encoding.embed(sample, MINILM)[0], {}
    for backend in backends:
        for size in BATCH_SIZES:
            took = backend.encode(sample, size)
            if backend.least_cosine(ours) >= LEAST_COSINE:
                trials[backend, size] = took
    slowest_first = sorted(trials, key=trials.__getitem__, reverse=True)
    return *slowest_first[-1], {backend.name: trials[backend, size] for backend, size in slowest_first}


def encoding_row(dataset: str, texts: list[str], peer: Backend, batch_size: int, note: str) -> Row:
    """Each side starts a process, loads the model from disk and saves the embeddings."""
    theirs = seconds(lambda: peer.encode(texts, batch_size), 1)
    ours = seconds(lambda: encoding.embed(texts, MINILM), 1)
    note = f"least cosine {peer.least_cosine(encoding.embed(texts, MINILM)[0]):.4f}; {note}"
    name = f"sentence-transformers, {peer.name}, batches of {batch_size}"
    return Row(f"Encoding `{dataset}` with MiniLM, cold", ours, name, theirs, 2, note)


def rows() -> Iterator[Row]:
    model = model_folder(MINILM)
    texts = {name: list(tagboard.load(name).texts) for name in ("scipy-api", "mathlib")}
    with (
        tempfile.TemporaryDirectory() as name,
        mock.patch.dict(os.environ, TAGBOARD_HOME=name),
        mock.patch.object(encoding, "model_folder", return_value=model),
    ):
        backends = [Backend(precision_for("cpu"), Path(sys.executable), model, Path(name))]
        backends += [Backend.installed(runtime, model, Path(name)) for runtime in ("onnx", "openvino")]
        large = texts["mathlib"]
        peer, batch_size, times = fastest(backends, large[:: len(large) // TRIAL_TEXTS])
        note = "on a sample, " + ", ".join(f"{backend} took {took:.1f} s" for backend, took in times.items())
        for dataset, each in texts.items():
            yield encoding_row(dataset, each, peer, batch_size, note)
