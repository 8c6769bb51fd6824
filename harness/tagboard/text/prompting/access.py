"""What the user allows a command: which endpoints, and how many tokens. No manifest has a say in either."""

import re
import shutil
import uuid
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from tagboard.errors import TagboardError
from tagboard.files import claim, digest_of
from tagboard.paths import cache_dir
from tagboard.schema.language_models import LABEL, LanguageModel
from tagboard.schema.manifest import Manifest
from tagboard.text.keys import key_variable, read_key

ENDPOINT_TOKENS = 1_000_000


class OutOfTokensError(TagboardError):
    """Ends the whole command, not one entry."""


@dataclass(frozen=True)
class Access:
    """Holds no key, so it may travel to a cluster's workers."""

    endpoints: Mapping[str, str] = field(default_factory=dict)
    max_tokens: int | None = None
    """Of all uncached prompts and their replies. Without it, only endpoints have a limit."""
    ledger: Path | None = None
    """The folder in which the command's processes count tokens. It goes when the command's access does."""

    def require(self, manifest: Manifest) -> None:
        """Raises unless the entry's endpoints are bound, and their keys can be sent."""
        for label in manifest.endpoints:
            if label not in self.endpoints:
                raise TagboardError(
                    f"{manifest.name} asks for the endpoint '{label}'. To allow that, give --endpoint {label}=URL, "
                    f"with the key, if there is one, in {key_variable(label)}."
                )
            read_key(label)

    def address_digest(self, model: LanguageModel) -> str | None:
        return digest_of([self.endpoints[model.endpoint]])[:16] if model.endpoint else None

    def budget(self, model: LanguageModel) -> Budget:
        default = ENDPOINT_TOKENS if model.endpoint else None
        return Budget(default if self.max_tokens is None else self.max_tokens, self)


LOCAL_ONLY = Access()


def granted(endpoints: Mapping[str, str] | Iterable[str] | str = (), max_tokens: int | None = None) -> Access:
    """The access of one command. An endpoint is a label and its address, or the text LABEL=URL."""
    if max_tokens is not None and max_tokens < 0:
        raise TagboardError("The limit on tokens cannot be negative. With 0, only cached replies are used.")
    if isinstance(endpoints, Mapping):
        endpoints = [f"{label}={address}" for label, address in endpoints.items()]
    addresses: dict[str, str] = {}
    for binding in [endpoints] if isinstance(endpoints, str) else endpoints:
        label, _, address = binding.partition("=")
        if addresses.setdefault(label, _checked_address(label, address)) != address.rstrip("/"):
            raise TagboardError(f"--endpoint binds '{label}' to two addresses: give one.")
    ledger = cache_dir("runs") / f"tokens-{uuid.uuid4().hex}"
    access = Access(addresses, max_tokens, ledger)
    weakref.finalize(access, shutil.rmtree, ledger, ignore_errors=True)
    return access


def _checked_address(label: str, address: str) -> str:
    """No message repeats the address, which may hold a key."""
    advice = "Give an endpoint as LABEL=URL, such as --endpoint local=http://localhost:8000/v1."
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not (valid and re.fullmatch(LABEL, label)):
        raise TagboardError(advice)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise TagboardError(
            f"The address of '{label}' may hold no password and no query, since a command line is no secret. "
            f"Put the key in {key_variable(label)}."
        )
    return address.rstrip("/")


@dataclass(frozen=True)
class Budget:
    """Tokens are set aside before a prompt is sent, so that requests side by side cannot pass the limit together."""

    limit: int | None
    access: Access

    def set_aside(self, amounts: list[int]) -> int:
        """Takes the first amounts, as many as fit, and returns how many. Raises if none does."""
        if self.limit is None:
            return len(amounts)
        with self._account() as account:
            count = 0
            while count < len(amounts) and account[0] + amounts[count] <= self.limit:
                account[0] += amounts[count]
                count += 1
        if not count:
            raise OutOfTokensError(
                f"Stopped at the limit of {self.limit:,} tokens: {account[0]:,} are spent, and the next prompt may "
                f"take {amounts[0]:,}. Every reply so far is cached, so run the command again to go on, with a "
                "higher --max-tokens or a smaller --sample."
            )
        return count

    def correct(self, more: int) -> None:
        """By what was spent beyond what was set aside, which is usually less than nothing."""
        if self.limit is not None and more:
            with self._account() as account:
                account[0] += more

    @contextmanager
    def _account(self) -> Iterator[list[int]]:
        assert self.access.ledger, "an access with a limit comes from `granted`"
        file = claim(self.access.ledger) / "spent"
        with FileLock(file.with_name("lock")):
            account = [int(file.read_text()) if file.exists() else 0]
            yield account
            file.write_text(str(account[0]))
