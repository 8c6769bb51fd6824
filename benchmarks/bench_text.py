"""Encoding and fine-tuning with MiniLM, against sentence-transformers and transformers."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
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
model = SentenceTransformer(sys.argv[1], device="cpu", model_kwargs={"dtype": sys.argv[2]})
numpy.save("embeddings.npy", model.encode(json.load(sys.stdin), batch_size=8))"""  # faster here than its default of 32


def rows() -> Iterator[Row]:
    model = model_folder(MINILM)
    yield encoding_row("mathlib", list(tagboard.load("mathlib").graph.texts), model)
    yield fine_tuning_row(tagboard.load("cora").graph.texts[:STEP_TEXTS], model)


def encoding_row(dataset: str, texts: list[str], model: Path) -> Row:
    """Each side starts a process, loads the model from disk and saves the embeddings, in the faster precision."""
    precision = precision_for("cpu")
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, TAGBOARD_HOME=home),
        mock.patch.object(encoding, "model_folder", return_value=model),
    ):
        peer = partial(subprocess.run, input=json.dumps(texts), text=True, cwd=home, check=True)
        peer_seconds = seconds(lambda: peer([sys.executable, "-c", PEER, model, precision]), 1)
        our_seconds = seconds(lambda: encoding.embed(texts, MINILM), 1)
        ours, theirs = encoding.embed(texts, MINILM)[0], np.load(Path(home) / "embeddings.npy")
    cosine = torch.cosine_similarity(torch.tensor(ours), torch.tensor(theirs)).min()
    work, name = f"Encoding `{dataset}` with MiniLM, cold", f"sentence-transformers, {precision}"
    return Row(work, our_seconds, name, peer_seconds, 2, f"least cosine {cosine:.4f}")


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
