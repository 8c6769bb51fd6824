"""What the harness does for a model at its request: the methods of `Context` that need a pretrained model."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray
from pydantic import ValidationError, validate_call

from tagboard.errors import EntryError, did_you_mean
from tagboard.schema.manifest import Manifest
from tagboard.text.encoding import Confine, embed

METHODS = ("encode",)


@dataclass
class Services:
    """For one run. The arguments come from the entry, so each method validates them."""

    manifest: Manifest
    device: str
    confine: Confine | None = None
    seconds: float = 0
    """What the requests so far would take with nothing cached."""

    def __call__(self, method: str, *arguments: Any) -> Any:
        if method not in METHODS:
            raise EntryError(f"`context` has no method {method!r}.")
        try:
            return getattr(self, method)(*arguments)
        except ValidationError as error:
            raise EntryError(f"`context.{method}` cannot take those arguments: {error.errors()[0]['msg']}.") from error

    @validate_call
    def encode(self, name: str, texts: list[str]) -> NDArray:
        encoders = self.manifest.encoders
        if name not in encoders:
            raise EntryError(f"No encoder '{name}'.{did_you_mean(name, encoders)} Declare it as [encoders.{name}].")
        embeddings, seconds = embed(texts, encoders[name], device=self.device, confine=self.confine)
        self.seconds += seconds
        return embeddings
