"""Choosing by way of a chat API, which gives likelihoods only along the reply that it wrote, if at all."""

import math
import re
from collections.abc import Sequence

from pydantic import BaseModel

_DECORATION = " \"'`*-"


class Alternative(BaseModel):
    token: str
    logprob: float


class Token(Alternative):
    top_logprobs: list[Alternative] | None = None


def with_options(prompt: str, options: Sequence[str]) -> str:
    return "\n".join([prompt, "", "Reply with exactly one of these lines, and nothing else:", *options])


def option_chances(options: Sequence[str], reply: str, tokens: Sequence[Token]) -> list[float] | None:
    """None if the reply names no option. Without likelihoods, the one that it names first has all the weight."""
    names, reply = [_plain(each) for each in options], _plain(reply.rpartition("</think>")[2])
    found = [re.search(rf"(?<!\w){re.escape(name)}(?!\w)", reply) for name in names]
    if not (mentions := [(match.start(), -len(match[0]), match[0]) for match in found if match]):
        return None
    start, _, chosen = min(mentions)
    weights = _along_reply(names, chosen, tokens) if start == 0 else []
    weights = weights if any(weights) else [float(name == chosen) for name in names]
    return [each / sum(weights) for each in weights]


def _along_reply(names: list[str], chosen: str, tokens: Sequence[Token]) -> list[float]:
    """At each token, an alternative's probability goes to the options that it would have begun, evenly."""
    weights, written, chance = [0.0] * len(names), "", 1.0

    def share(weight: float, places: list[int]) -> None:
        for place in places:
            weights[place] += weight / len(places)

    def begun_by(text: str) -> list[int]:
        text = _plain(text)
        going_on = [place for place, name in enumerate(names) if name.startswith(text)]
        return going_on or [place for place, name in enumerate(names) if name == text.rstrip(".,:" + _DECORATION)]

    for token in tokens:
        for other in token.top_logprobs or []:
            if other.token != token.token and _plain(written + other.token):
                share(chance * math.exp(min(other.logprob, 0)), begun_by(written + other.token))
        written, chance = written + token.token, chance * math.exp(min(token.logprob, 0))
        if not (left := begun_by(written)):
            return []  # these tokens are not the reply's: a model's thinking, say
        if _plain(written) and len(left) == 1:
            break
    share(chance if tokens else 0, [place for place, name in enumerate(names) if name == chosen])
    return weights


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").split()).lstrip(_DECORATION)
