"""A step of fine-tuning MiniLM, against transformers."""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from timing import Row, seconds
from transformers import AutoModel, AutoTokenizer

import tagboard
from tagboard.models import LastBlock
from tagboard.schema.entries import find_entry
from tagboard.tasks.graph_files import GraphFiles, TextFiles
from tagboard.text import encoding
from tagboard.text.corpus import store_texts
from tagboard.text.hub import model_folder

MINILM = find_entry("sbert").manifest.encoders["text"]
STEP_TEXTS = 64


def rows() -> Iterator[Row]:
    yield fine_tuning_row(tagboard.load("cora").graph.texts[:STEP_TEXTS], model_folder(MINILM))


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
