"""A prompted model as a manifest declares it, and what a run asked of it."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from tagboard.schema.base import Record

HUB_NAME = r"^([A-Za-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*$"
LABEL = r"[A-Za-z][A-Za-z0-9_-]{0,39}"
Commit = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40}$")]
Fault = Literal["empty", "cut_off", "refused", "no_option"]
_Amount = Annotated[float, Field(ge=0)]


class LanguageModel(Record):
    model: Annotated[str, StringConstraints(min_length=1, max_length=200)]
    """A Hugging Face model, as owner/name; or what the endpoint calls it."""
    revision: Commit | None = None
    """A Hugging Face model's commit. A published result needs one."""
    endpoint: str | None = None
    """A label, which whoever runs the entry binds to an address with --endpoint LABEL=URL."""
    reasoning_tokens: Annotated[int, Field(ge=0, le=100_000)] = 0
    """Added to each reply's limit, for an endpoint's model that thinks before it answers."""
    input_price: _Amount | None = None
    """US dollars for a million tokens of prompts."""
    output_price: _Amount | None = None
    """US dollars for a million tokens of replies."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.endpoint is None:
            if not re.fullmatch(HUB_NAME, self.model):
                raise ValueError("give `model` as Hugging Face's owner/name, or add an `endpoint`")
            if self.reasoning_tokens:
                raise ValueError("`reasoning_tokens` is for a model at an `endpoint`: remove it")
        elif not re.fullmatch(LABEL, self.endpoint):
            raise ValueError('`endpoint` is a label such as "local": its address goes in --endpoint LABEL=URL')
        elif self.revision:
            raise ValueError("give `revision` for a Hugging Face model or `endpoint` for a served one, not both")
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both `input_price` and `output_price`, or neither")
        return self

    def dollars(self, input_tokens: float, output_tokens: float) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6


class Usage(Record):
    """What one run would pay a model with an empty cache: each distinct prompt counts once."""

    calls: int
    input_tokens: int
    output_tokens: int
    seconds: _Amount
    """Processor time on a CPU, else the time waited for each reply."""
    faults: dict[Fault, int]
    """How many replies were empty, cut off or refused, or named none of the options."""
    revision: str | None
    """Null for an endpoint, as are the rest."""
    precision: str | None
    parameters: int | None
    peak_memory_bytes: int | None
