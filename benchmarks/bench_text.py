"""Encoding and fine-tuning with MiniLM on Cora, against sentence-transformers and transformers."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from timing import Row, seconds
from transformers import AutoModel, AutoTokenizer

import tagboard
from tagboard.models import LastBlock
from tagboard.schema.manifest import Encoder
from tagboard.tasks.graph_files import GraphFiles, TextFiles
from tagboard.text import encoding
from tagboard.text.corpus import store_texts
from tagboard.text.hardware import precision_for
from tagboard.text.hub import model_folder

MINILM = Encoder(model="sentence-transformers/all-MiniLM-L6-v2", revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
STEP_TEXTS = 64
PEER = """import json, sys, numpy
from sentence_transformers import SentenceTransformer
numpy.save("embeddings.npy", SentenceTransformer(sys.argv[1], device="cpu").encode(json.load(sys.stdin)))"""


def rows() -> Iterator[Row]:
    texts, model = list(tagboard.load("cora").graph.texts), model_folder(MINILM)
    yield from encoding_rows(texts, model)
    yield fine_tuning_row(texts[:STEP_TEXTS], model)


def encoding_rows(texts: list[str], model: Path) -> Iterator[Row]:
    """Each side starts a process, loads the model from disk and saves the embeddings."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", PEER, model], input=json.dumps(texts), text=True, cwd=folder, check=True)
        peer_seconds = time.perf_counter() - start
        theirs = np.load(Path(folder) / "embeddings.npy")
    for precision in dict.fromkeys([precision_for("cpu"), "float32"]):
        with (
            tempfile.TemporaryDirectory() as home,
            mock.patch.dict(os.environ, TAGBOARD_HOME=home, TAGBOARD_PRECISION=precision),
            mock.patch.object(encoding, "model_folder", return_value=model),
        ):
            start = time.perf_counter()
            encoded = encoding.encode([store_texts(texts)], MINILM)
            elapsed = time.perf_counter() - start
            cosine = (np.load(encoded.embeddings[0] / "embeddings.npy") * theirs).sum(1).min()
        work, goal = f"Encoding Cora with MiniLM, cold, {precision}", 3 if precision == "bfloat16" else 2
        yield Row(work, elapsed, "`SentenceTransformer.encode`", peer_seconds, goal, f"least cosine {cosine:.4f}")


def fine_tuning_row(texts: list[str], model: Path) -> Row:
    """Forward and backward, in float32 and without dropout on both sides."""
    text_set = store_texts(texts)
    with mock.patch.dict(os.environ, TAGBOARD_PRECISION="float32"):
        states = encoding.encode([text_set], MINILM.model_copy(update={"token_states": True})).token_states
    nodes = np.arange(len(texts))
    graph = GraphFiles(TextFiles([text_set], [], {}, {"text": states}), nodes, np.empty((0, 2), np.int64)).open()
    block, direction = LastBlock(model, "text", exact=True), torch.randn(len(texts), 384)

    peer = AutoModel.from_pretrained(model).requires_grad_(False)
    last = peer.encoder.layer[-1].requires_grad_(True)
    tokenizer = AutoTokenizer.from_pretrained(model)
    batch = tokenizer(texts, padding=True, truncation=True, max_length=256, return_tensors="pt")

    def ours() -> None:
        block.zero_grad()
        (block(graph, nodes) * direction).mean().backward()

    def theirs() -> None:
        peer.zero_grad()
        (peer(**batch).last_hidden_state[:, 0] * direction).mean().backward()

    our_seconds, peer_seconds = seconds(ours, 21), seconds(theirs, 3)
    attention = last.attention.self
    twins = [(block.query, attention.query), (block.key, attention.key), (block.value, attention.value)]
    twins += [(block.mix, last.attention.output.dense), (block.expand, last.intermediate.dense)]
    twins += [(block.contract, last.output.dense)]
    error = max((a.weight.grad - b.weight.grad).norm() / b.weight.grad.norm() for a, b in twins)
    work, note = f"Fine-tuning step, MiniLM's last block, {len(texts)} texts", f"gradients differ by {error:.0e}"
    return Row(work, our_seconds, "transformers, lower blocks frozen", peer_seconds, 100, note)
