"""log P(option | prompt) for every option, with as little as possible computed twice."""

import copy
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

type Tokens = list[int]

# These take positions and a mask of any shape, and all their layers attend in the same way.
_TAKE_ANY_MASK = {"gpt2", "llama", "mistral", "qwen2", "qwen3"}


def likelihoods_for(model: Any, prompts: list[Tokens], options: list[Tokens]) -> RowPerOption:
    """The result maps some of these prompts to [prompts, options]."""
    config = model.config
    if config.is_encoder_decoder:
        return EncodedOnce(model, options)
    window = getattr(config, "sliding_window", None)
    sees_all = not window or max(map(len, prompts)) + max(map(len, options)) <= window
    if config.model_type in _TAKE_ANY_MASK and sees_all:
        return OptionTree(model, options, prompts)
    return RowPerOption(model, options)


def padded(rows: list[Tokens], device: Any, side: Literal["left", "right"] = "right") -> tuple[Tensor, Tensor]:
    """Token ids, and 1 where they are real."""
    ids = pad_sequence([torch.tensor(row, dtype=torch.long) for row in rows], True, -1, side).to(device)
    return ids.clamp(min=0), (ids >= 0).long()


class RowPerOption:
    """For any causal model: the prompt and one option, from the start each time."""

    def __init__(self, model: Any, options: list[Tokens]) -> None:
        self.model, self.options = model, options
        self.targets, self.real = padded(options, model.device)

    def size(self, prompt: Tokens) -> int:
        """The tokens that this prompt adds to a batch."""
        return len(prompt) + self.targets.shape[1]

    def __call__(self, prompts: list[Tokens]) -> Tensor:
        scores = torch.zeros(len(prompts), len(self.options))
        for column, option in enumerate(self.options):
            logits = self.model(padded([each + option for each in prompts], self.model.device)[0]).logits
            for row, prompt in enumerate(prompts):
                chances = logits[row, len(prompt) - 1 :][: len(option)].float().log_softmax(1)
                scores[row, column] = chances[range(len(option)), option].sum()
        return scores


class OptionTree(RowPerOption):
    """The tokens that begin every prompt are read once. Each prompt's rest is then read in one pass with all the
    options, as a tree: a token sees the prompt and its own option's earlier tokens, and has that option's position."""

    def __init__(self, model: Any, options: list[Tokens], prompts: list[Tokens]) -> None:
        super().__init__(model, options)
        device = model.device
        shared = _common_beginning([each[:-1] for each in prompts]) if len(prompts) > 1 else []
        self.shared, self.cache = len(shared), None
        if shared:
            self.cache = model(torch.tensor([shared], device=device), use_cache=True, logits_to_keep=1).cache
        # Node 0 is the prompt's last token. An option's own last token predicts nothing, so it is no node.
        paths = list(dict.fromkeys(tuple(each[:length]) for each in options for length in range(len(each))))
        node = {path: place for place, path in enumerate(paths)}
        self.branches = [path[-1] for path in paths[1:]]
        self.depths = torch.tensor([*map(len, paths)], device=device)
        self.sees = torch.zeros(len(paths), len(paths), dtype=torch.bool)
        for path, place in node.items():
            self.sees[place, [node[path[:length]] for length in range(len(path) + 1)]] = True
        self.read_at = padded([[node[tuple(each[:at])] for at in range(len(each))] for each in options], device)[0]

    def size(self, prompt: Tokens) -> int:
        return len(prompt) - self.shared + len(self.branches)

    def __call__(self, prompts: list[Tokens]) -> Tensor:
        model, nodes = self.model, len(self.depths)
        ids, real = padded([each[self.shared :] + self.branches for each in prompts], model.device, "left")
        length = ids.shape[1]
        positions = self.shared + (real.cumsum(1) - 1).clamp(min=0)
        positions[:, -nodes:] = positions[:, -nodes, None] + self.depths
        order = torch.ones(length, length, dtype=torch.bool).tril()
        order[-nodes:, -nodes:] = self.sees
        hidden = ~(order.to(model.device) & real.bool()[:, None])
        mask = torch.zeros(len(prompts), 1, length, self.shared + length, dtype=model.dtype, device=model.device)
        mask[:, 0, :, self.shared :].masked_fill_(hidden, torch.finfo(model.dtype).min)
        if (cache := copy.deepcopy(self.cache)) is not None:
            cache.batch_repeat_interleave(len(prompts))
        logits = model(
            ids, attention_mask=mask, position_ids=positions, cache=cache, use_cache=False, logits_to_keep=nodes
        ).logits
        return (logits.float().log_softmax(2)[:, self.read_at, self.targets] * self.real).sum(2)


class EncodedOnce(RowPerOption):
    """For an encoder-decoder: the options share the prompt's encoding, and the decoder's keys and values of it."""

    def __call__(self, prompts: list[Tokens]) -> Tensor:
        model, count = self.model, len(self.options)
        ids, mask = padded(prompts, model.device)
        start = torch.full((len(prompts), 1), model.generation_config.decoder_start_token_id, device=model.device)
        first = model(input_ids=ids, attention_mask=mask, decoder_input_ids=start, use_cache=True)
        scores = first.logits[:, 0].float().log_softmax(1)[:, self.targets[:, 0]]
        if self.targets.shape[1] == 1:
            return scores
        first.cache.batch_repeat_interleave(count)
        targets = self.targets.repeat(len(prompts), 1)
        logits = model(
            encoder_outputs=(first.encoder_last_hidden_state.repeat_interleave(count, 0),),
            attention_mask=mask.repeat_interleave(count, 0),
            decoder_input_ids=targets[:, :-1],
            cache=first.cache,
        ).logits
        rest = logits.float().log_softmax(2).gather(2, targets[:, 1:, None]).view(len(prompts), count, -1)
        return scores + (rest * self.real[:, 1:]).sum(2)


def _common_beginning(rows: list[Tokens]) -> Tokens:
    first, last = min(rows), max(rows)
    return first[: next((place for place, token in enumerate(first) if token != last[place]), len(first))]
