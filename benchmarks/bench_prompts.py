"""`context.choose` with a causal model, against batched transformers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from timing import Row, seconds

import tagboard
from tagboard.schema.manifest import Download
from tagboard.text.hardware import precision_for
from tagboard.text.hub import model_folder
from tagboard.text.prompting.inference import Inference

SMOLLM = Download(model="HuggingFaceTB/SmolLM2-360M-Instruct", revision="a10cc1512eabd3dde888204e902eca88bddb4951")
WORDS = 40  # of each text, as in the entry `prompt`
PEER_BATCH = 8


def rows(count: int = 500) -> Iterator[Row]:
    """Both sides use the same loaded model, and no cached reply."""
    cora, precision = tagboard.load("cora"), precision_for("cpu")
    options = list(cora.class_names)
    question = "Which topic is the text below about?\n" + "".join(f"- {each}\n" for each in options)
    prompts = [f"{question}\nText: {' '.join(text.split()[:WORDS])}" for text in cora.graph.texts[:count]]
    inference = Inference(str(model_folder(SMOLLM)), "cpu", precision)
    ours, theirs = np.zeros((2, count, len(options)))

    def choose() -> None:
        for batch in inference.answer({"method": "choose", "options": options}, prompts):
            ours[batch["rows"]] = [reply["value"] for reply in batch["replies"]]

    our_seconds = seconds(choose, 1)
    peer_seconds = seconds(lambda: peer(inference.model, inference.tokenizer, prompts, options, theirs), 1)
    note = f"probabilities differ by {np.abs(ours - theirs).mean():.3f} on average"
    work = f"`choose` on {count} Cora prompts, SmolLM2-360M"
    yield Row(work, our_seconds, f"transformers, batched, {precision}, each prompt read once", peer_seconds, 2, note)


@torch.inference_mode()
def peer(model: Any, tokenizer: Any, prompts: list[str], options: list[str], chances: np.ndarray) -> None:
    """Sorted by length. The options go on from the prompt's keys and values, instead of each reading it again."""
    chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
    tokens = tokenizer.apply_chat_template(chats, add_generation_prompt=True)["input_ids"]
    names = tokenizer(options, add_special_tokens=False, padding=True, padding_side="right", return_tensors="pt")
    for batch in torch.tensor([*map(len, tokens)]).argsort().split(PEER_BATCH):
        asked = tokenizer.pad({"input_ids": [tokens[row] for row in batch]}, padding_side="left", return_tensors="pt")
        first = model(**asked, logits_to_keep=1)
        first.cache.batch_repeat_interleave(len(options))
        targets, real = (each.repeat(len(batch), 1) for each in (names.input_ids, names.attention_mask))
        mask = torch.cat([asked.attention_mask.repeat_interleave(len(options), 0), real[:, :-1]], 1)
        rest = model(targets[:, :-1], attention_mask=mask, cache=first.cache)
        logits = torch.cat([first.logits.repeat_interleave(len(options), 0), rest.logits], 1).float()
        scores = (logits.log_softmax(2).gather(2, targets[..., None])[..., 0] * real).sum(1)
        chances[batch.numpy()] = scores.view(len(batch), -1).softmax(1).numpy()
