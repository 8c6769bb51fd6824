"""The process that holds a prompted model or a cross-encoder."""

import time
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from tagboard.checkpoint import lacking_weights
from tagboard.errors import TagboardError
from tagboard.text.child import Event, serve
from tagboard.text.hardware import peak_memory_bytes
from tagboard.text.pretrained import loaded, noting_lacking_weights
from tagboard.text.prompting.likelihoods import Tokens, likelihoods_for, padded
from tagboard.text.prompting.requests import Request
from tagboard.text.recipe import read_json

type Answers = Iterator[tuple[list[int], list[Event]]]
"""Batch by batch: the prompts' positions, and their replies without the seconds."""

_LONGEST = 8192  # tokens, for a model whose positions have no end
_PLACEHOLDER = "\ue000"
_FIXED_DAY = date(2025, 1, 1)


class Inference:
    def __init__(self, folder: str, device: str, precision: str) -> None:
        own = read_json(Path(folder, "config.json")) or {}
        architecture = (own.get("architectures") or [""])[0]
        if own.get("auto_map") and not hasattr(transformers, architecture):
            raise TagboardError("It needs code of its own, which Tagboard does not run. Choose another model.")
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self.ranks = architecture.endswith("ForSequenceClassification")
        if self.ranks:
            kind = transformers.AutoModelForSequenceClassification
        else:
            kind = (
                transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
            )
        with noting_lacking_weights() as lacking:
            self.model = loaded(
                lambda options: kind.from_pretrained(folder, trust_remote_code=False, **options),
                getattr(torch, precision),
            )
        if lacking:
            raise lacking_weights(lacking)
        self.model.to(device).eval()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self.room = getattr(config.get_text_config(), "max_position_embeddings", None) or _LONGEST
        self.batch_tokens = 1024 * torch.get_num_threads() if device == "cpu" else 16384
        self.clock = time.process_time if device == "cpu" else time.perf_counter

    @torch.inference_mode()
    def answer(self, request: dict[str, Any], prompts: list[Any]) -> Iterator[Event]:
        asked = Request(**request)
        if self.ranks != (asked.method == "rank"):
            needed = "a generative model" if self.ranks else "a cross-encoder"
            raise TagboardError(f"`{asked.method}` needs {needed}, and this is a {type(self.model).__name__}.")
        parameters, start = self.model.num_parameters(), self.clock()
        for rows, replies in getattr(self, f"_{asked.method}")(asked, prompts):
            facts = {"parameters": parameters, "peak_memory_bytes": peak_memory_bytes()}
            shared = {"seconds": (self.clock() - start) / len(rows), "facts": facts}
            yield {"rows": rows, "replies": [reply | shared for reply in replies]}
            start = self.clock()

    def _choose(self, request: Request, prompts: list[str]) -> Answers:
        options = self._option_tokens(request.options)
        tokens = self._prompt_tokens(prompts, max(map(len, options)))
        likelihoods, written = likelihoods_for(self.model, tokens, options), sum(map(len, options))
        for rows in _batches([*map(likelihoods.size, tokens)], self.batch_tokens):
            chances = _finite(likelihoods([tokens[row] for row in rows])).cpu().double().softmax(1).tolist()
            yield rows, [_reply(each, len(tokens[row]), written) for row, each in zip(rows, chances, strict=True)]

    def _complete(self, request: Request, prompts: list[str]) -> Answers:
        tokens, own = self._prompt_tokens(prompts, request.max_tokens), self.model.generation_config
        # Greedy, whatever sampling and penalties the model's own settings ask for.
        self.model.generation_config = transformers.GenerationConfig(
            **{name: getattr(own, name) for name in ("bos_token_id", "decoder_start_token_id", "forced_bos_token_id")},
            eos_token_id=self._ends or None,
            pad_token_id=(self._ends or [0])[0],
            max_new_tokens=request.max_tokens,
        )
        causal = not self.model.config.is_encoder_decoder
        # A step reads every weight for one token of each row, so larger batches pay here.
        for rows in _batches([len(each) + request.max_tokens for each in tokens], 8 * self.batch_tokens):
            ids, mask = padded([tokens[row] for row in rows], self.model.device, "left" if causal else "right")
            with self.model.register_forward_hook(_check_logits):
                written = self.model.generate(input_ids=ids, attention_mask=mask)[:, ids.shape[1] if causal else 1 :]
            yield rows, [self._text(len(tokens[row]), each) for row, each in zip(rows, written.tolist(), strict=True)]

    def _rank(self, request: Request, pairs: list[list[str]]) -> Answers:
        if self.model.config.num_labels > 2:
            raise TagboardError(f"It gives {self.model.config.num_labels} classes where `rank` needs one score.")
        limit = min(self.tokenizer.model_max_length, self.room)
        first, second = map(list, zip(*pairs, strict=True))
        encoded = self.tokenizer(first, second, truncation=True, max_length=limit, split_special_tokens=True)
        lengths = [len(each) for each in encoded["input_ids"]]
        for rows in _batches(lengths, self.batch_tokens):
            batch = {name: [each[row] for row in rows] for name, each in encoded.items()}
            logits = self.model(**self.tokenizer.pad(batch, return_tensors="pt").to(self.model.device)).logits.float()
            scores = _finite(logits.diff() if logits.shape[1] == 2 else logits)[:, 0].tolist()
            yield rows, [_reply(score, lengths[row], 0) for row, score in zip(rows, scores, strict=True)]

    def _prompt_tokens(self, prompts: list[str], reply_tokens: int) -> list[Tokens]:
        # Each needs a last token, from which the reply is predicted.
        tokens = [self._tokenize(prompt) or self._ends[:1] or [0] for prompt in prompts]
        if (longest := max(map(len, tokens))) + reply_tokens > self.room:
            raise TagboardError(
                f"A prompt of {longest:,} tokens and a reply of {reply_tokens:,} do not fit its {self.room:,}. "
                "Put less of each text into the prompt."
            )
        return tokens

    def _tokenize(self, prompt: str) -> Tokens:
        """A text that spells one of the model's special tokens stays text: it cannot end the user's turn."""
        if not self.tokenizer.chat_template:
            return self.tokenizer.encode(prompt, split_special_tokens=True)
        if not any(token in prompt for token in self._special_tokens):
            return self.tokenizer.encode(self._as_chat(prompt), add_special_tokens=False, split_special_tokens=False)
        before, _, after = self._as_chat(_PLACEHOLDER).partition(_PLACEHOLDER)
        return [
            token
            for text, plain in [(before, False), (prompt, True), (after, False)]
            for token in self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=plain)
        ]

    def _as_chat(self, prompt: str) -> str:
        # Some templates hold today's date, which would change the replies from day to day.
        return self.tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            strftime_now=_FIXED_DAY.strftime,
        )

    def _option_tokens(self, options: Sequence[str]) -> list[Tokens]:
        """An option that begins another must also end the reply, or it could never be the less likely."""
        continues = not (self.tokenizer.chat_template or self.model.config.is_encoder_decoder)
        texts = [" " * continues + option for option in options]
        tokens = [self.tokenizer.encode(each, add_special_tokens=False, split_special_tokens=True) for each in texts]
        beginnings = {tuple(each[:length]) for each in tokens for length in range(len(each))}
        return [each + self._ends[:1] if tuple(each) in beginnings or not each else each for each in tokens]

    def _text(self, input_tokens: int, written: Tokens) -> Event:
        end = next((place for place, token in enumerate(written) if token in self._ends), None)
        text = self.tokenizer.decode(written[:end], skip_special_tokens=True).strip()
        fault = "cut_off" if end is None else None if text else "empty"
        return _reply(text, input_tokens, len(written) if end is None else end + 1) | {"fault": fault}

    @cached_property
    def _ends(self) -> Tokens:
        own = self.model.generation_config.eos_token_id
        ends = [self.tokenizer.eos_token_id, *(own if isinstance(own, list) else [own])]
        return [each for each in dict.fromkeys(ends) if each is not None]

    @cached_property
    def _special_tokens(self) -> list[str]:
        return [each.content for each in self.tokenizer.added_tokens_decoder.values() if each.special]


def _batches(sizes: list[int], tokens: int) -> Iterator[list[int]]:
    """Prompts of like length, so that little is padding. The longest come first, so a lack of memory shows at once."""
    order, done = sorted(range(len(sizes)), key=lambda row: -sizes[row]), 0
    while done < len(order):
        yield (rows := order[done : done + max(1, tokens // max(sizes[order[done]], 1))])
        done += len(rows)


def _reply(value: Any, input_tokens: int, output_tokens: int) -> Event:
    return {"value": value, "input_tokens": input_tokens, "output_tokens": output_tokens}


def _finite(values: Tensor) -> Tensor:
    if not values.isfinite().all():
        raise TagboardError("Its output is not finite. Try TAGBOARD_PRECISION=float32.")
    return values


def _check_logits(model: Any, inputs: Any, output: Any) -> None:
    _finite(output.logits[:, -1])


if __name__ == "__main__":
    serve(Inference)
