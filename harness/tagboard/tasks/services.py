"""What the harness does for a model at its request: the methods of `Context` that need a pretrained model."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StringConstraints, ValidationError, validate_call

from tagboard.errors import EntryError, did_you_mean
from tagboard.schema.language_models import Usage
from tagboard.schema.manifest import Manifest
from tagboard.text.child import Confine
from tagboard.text.encoding import Encoding
from tagboard.text.prompting.access import LOCAL_ONLY, Access
from tagboard.text.prompting.prompter import Prompter
from tagboard.text.prompting.requests import Prompt, Request

METHODS = ("encode", "complete", "choose", "rank")
MAX_OPTIONS, MAX_REPLY_TOKENS = 1000, 32_768
_Option = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


class Services:
    """For one run, until `close`. The arguments come from the entry, so each method validates them."""

    def __init__(
        self, manifest: Manifest, device: str, confine: Confine | None = None, access: Access = LOCAL_ONLY
    ) -> None:
        self._manifest, self._device, self._confine = manifest, device, confine
        self._encodings: dict[str, Encoding] = {}
        self._open = ExitStack()
        self._prompters = {
            name: self._open.enter_context(closing(Prompter(model, access, device, confine)))
            for name, model in manifest.language_models.items()
        }
        self.seconds = 0.0
        """What the requests so far would take with nothing cached."""

    def __reduce__(self) -> tuple[type, tuple[Manifest, str]]:
        """A fitted model may keep its context. No process and no key goes into its pickle."""
        return Services, (self._manifest, self._device)

    def __call__(self, method: str, *arguments: Any) -> Any:
        if method not in METHODS:
            raise EntryError(f"`context` has no method {method!r}.")
        try:
            return getattr(self, method)(*arguments)
        except ValidationError as error:
            raise EntryError(f"`context.{method}` cannot take those arguments: {error.errors()[0]['msg']}.") from error

    @validate_call
    def encode(self, name: str, texts: list[str]) -> NDArray:
        if name not in self._encodings:
            encoder = self._declared("encoders", name).model_copy(update={"token_states": False})
            self._encodings[name] = self._open.enter_context(closing(Encoding(encoder, self._device, self._confine)))
        embeddings, seconds = self._encodings[name].embed(texts)
        self.seconds += seconds
        return embeddings

    @validate_call
    def complete(
        self, name: str, prompts: list[str], max_tokens: Annotated[int, Field(ge=1, le=MAX_REPLY_TOKENS)]
    ) -> list[str]:
        return self._ask(name, Request("complete", max_tokens), prompts)

    @validate_call
    def choose(
        self,
        name: str,
        prompts: list[str],
        options: Annotated[list[_Option], Field(min_length=1, max_length=MAX_OPTIONS)],
    ) -> NDArray:
        return np.array(self._ask(name, Request("choose", options=options), prompts), float).reshape(-1, len(options))

    @validate_call
    def rank(self, name: str, text_pairs: list[tuple[str, str]]) -> NDArray:
        return np.array(self._ask(name, Request("rank"), text_pairs), float)

    def usage(self) -> dict[str, Usage]:
        return {name: prompter.usage() for name, prompter in self._prompters.items()}

    def stop(self) -> None:
        """From any thread: a request that is being served fails soon."""
        for prompter in self._prompters.values():
            prompter.stop()
        for encoding in list(self._encodings.values()):
            encoding.stop()

    def close(self) -> None:
        self._open.close()

    def _ask(self, name: str, request: Request, prompts: Sequence[Prompt]) -> list:
        self._declared("language_models", name)
        values, seconds = self._prompters[name].ask(request, prompts)
        self.seconds += seconds
        return values

    def _declared(self, kind: str, name: str) -> Any:
        if name not in (models := getattr(self._manifest, kind)):
            what = kind.removesuffix("s").replace("_", " ")
            raise EntryError(f"No {what} '{name}'.{did_you_mean(name, models)} Declare it as [{kind}.{name}].")
        return models[name]
