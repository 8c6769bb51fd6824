"""A prompted model as a manifest declares it, and what a run asked of it."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from tagboard.schema.base import Record

HUB_NAME = r"^([A-Za-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*$"
LABEL = r"[A-Za-z][A-Za-z0-9_-]{0,39}"
Commit = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40}$")]
Fault = Literal["empty", "cut_off", "refused", "no_option"]
PRICES = {"input_price", "output_price"}
"""The keys that change no reply."""
_FAULTS = {"empty": "empty", "cut_off": "cut off", "refused": "refused", "no_option": "named no option"}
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


class Usage(Record):
    """What one run would pay a model with an empty cache: each distinct prompt counts once."""

    calls: int
    input_tokens: int
    output_tokens: int
    seconds: _Amount
    """Processor time on a CPU, else the time waited for each reply."""
    faults: dict[Fault, int]
    """How many replies were empty, cut off or refused, or named none of the options."""
    address_digest: str | None
    """Of an endpoint's address, which may be private. The keys below are null for an endpoint."""
    revision: str | None
    precision: str | None
    parameters: int | None
    peak_memory_bytes: int | None

    @property
    def source(self) -> tuple[str | None, ...]:
        """What decides the replies, besides the manifest."""
        return self.address_digest, self.revision, self.precision


class PromptCost(Record):
    """A run's `Usage`, as the mean over runs."""

    calls: _Amount
    input_tokens: _Amount
    output_tokens: _Amount
    seconds: _Amount
    """Already part of the times of fitting and answering."""
    dollars: _Amount | None
    """Null without prices in the manifest."""
    faults: dict[Fault, _Amount]
    parameters: int | None
    peak_memory_bytes: int | None

    @classmethod
    def of(cls, model: LanguageModel, runs: Sequence[Usage]) -> Self:
        read, written = fmean(run.input_tokens for run in runs), fmean(run.output_tokens for run in runs)
        is_priced = model.input_price is not None
        return cls(
            calls=fmean(run.calls for run in runs),
            input_tokens=read,
            output_tokens=written,
            seconds=fmean(run.seconds for run in runs),
            dollars=(read * (model.input_price or 0) + written * (model.output_price or 0)) / 1e6
            if is_priced
            else None,
            faults={
                fault: fmean(run.faults.get(fault, 0) for run in runs)
                for fault in sorted({fault for run in runs for fault in run.faults})
            },
            parameters=runs[0].parameters,
            peak_memory_bytes=max((run.peak_memory_bytes for run in runs if run.peak_memory_bytes), default=None),
        )

    def in_words(self) -> str:
        tokens = f"{self.input_tokens:,.0f} tokens in and {self.output_tokens:,.0f} out"
        parts = [f"{self.calls:,.0f} calls", tokens, f"{self.seconds:,.1f} s"]
        if self.dollars is not None:
            parts.append(f"${self.dollars:,.2f}" if self.dollars >= 0.1 else f"${self.dollars:.4f}")
        faults = ", ".join(f"{round(count, 1):,g} {_FAULTS[fault]}" for fault, count in self.faults.items())
        return ", ".join(parts) + (f"; of the replies, {faults}" if faults else "")
