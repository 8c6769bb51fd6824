"""What is asked of a language model, what comes back, and what a back end must do."""

import json
from collections.abc import Generator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol

from tagboard.files import digest_of
from tagboard.schema.language_models import Fault

type Prompt = str | tuple[str, str]
"""A pair of texts for `rank`."""


@dataclass(frozen=True)
class Request:
    """What the prompts of one call share."""

    method: Literal["complete", "choose", "rank"]
    max_tokens: int = 0
    options: Sequence[str] = ()

    def keys(self, prompts: Sequence[Prompt]) -> list[str]:
        shared = digest_of([json.dumps(asdict(self))])
        return [digest_of([shared, json.dumps(prompt)])[:32] for prompt in prompts]


@dataclass(frozen=True)
class Reply:
    value: Any
    """A text, a probability for each option, or a score."""
    input_tokens: int
    output_tokens: int
    seconds: float
    fault: Fault | None = None
    facts: dict[str, int] = field(default_factory=dict)
    """A local model's `parameters` and `peak_memory_bytes`."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Backend(Protocol):
    identity: Sequence[str]
    """All that its replies depend on, besides the request and the prompt."""
    prompts_at_once: int

    def most_tokens(self, request: Request, prompt: Prompt) -> int:
        """What this prompt and its reply can come to."""

    def answer(self, request: Request, prompts: Sequence[Prompt]) -> Generator[dict[int, Reply]]:
        """Replies by their prompts' positions, in any order, as they come. It may leave some for later."""

    def stop(self) -> None:
        """From any thread: makes `answer` raise soon."""

    def close(self) -> None: ...


def most_tokens_in(*texts: str) -> int:
    """A token holds at least a byte."""
    return sum(len(text.encode(errors="replace")) for text in texts)


TEMPLATE_TOKENS = 64
"""Allowed for the words that a chat template puts around a prompt."""
