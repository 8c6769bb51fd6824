"""One run's use of one language model: the cache first, then the budget, then the back end."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from itertools import islice

from filelock import FileLock, Timeout

from tagboard.errors import TagboardError
from tagboard.files import digest_of, lock_of
from tagboard.paths import cache_dir
from tagboard.progress import progress
from tagboard.schema.language_models import LanguageModel, Usage
from tagboard.text.child import Confine
from tagboard.text.prompting.access import Access
from tagboard.text.prompting.local import Local
from tagboard.text.prompting.requests import Backend, Prompt, Reply, Request
from tagboard.text.prompting.store import ReplyStore

_FORMAT = 1  # raise it when the same request comes to mean another reply
_WORTH_A_MESSAGE = 20  # prompts


class Prompter:
    """Starts no process and opens no connection until a reply is missing from the cache."""

    def __init__(
        self, model: LanguageModel, access: Access, device: str = "cpu", confine: Confine | None = None
    ) -> None:
        self._model, self._budget = model, access.budget(model)
        self._address_digest = access.address_digest(model)
        self._backend: Backend
        if model.endpoint:
            from tagboard.text.prompting.endpoint import Endpoint  # the client takes a second to import

            self._backend, section = Endpoint(model, access.endpoints[model.endpoint]), cache_dir("paid-prompts")
        else:
            self._backend, section = Local(model, device, confine), cache_dir("prompts")
        self._store = ReplyStore(section / digest_of([str(_FORMAT), *self._backend.identity])[:32])
        self._asked: dict[str, Reply] = {}
        self._stopped = threading.Event()

    def ask(self, request: Request, prompts: Sequence[Prompt]) -> tuple[list, float]:
        """Each prompt's value, and the seconds that the distinct ones take uncached."""
        keys = request.keys(prompts)
        wanted = dict(zip(keys, prompts, strict=True))
        if self._lacking(wanted):
            with self._turn():
                if lacking := self._lacking(wanted):  # unless the run before this one asked the same
                    self._fill(request, lacking)
        return [self._asked[key].value for key in keys], sum(self._asked[key].seconds for key in wanted)

    def usage(self) -> Usage:
        replies, local = self._asked.values(), self._backend if isinstance(self._backend, Local) else None

        def greatest(fact: str) -> int | None:
            return max((each.facts[fact] for each in replies if each.facts), default=None)

        return Usage(
            calls=len(replies),
            input_tokens=sum(each.input_tokens for each in replies),
            output_tokens=sum(each.output_tokens for each in replies),
            seconds=sum(each.seconds for each in replies),
            faults=dict(sorted(Counter(each.fault for each in replies if each.fault).items())),
            address_digest=self._address_digest,
            revision=local.revision if local else None,
            precision=local.precision if local else None,
            parameters=greatest("parameters"),
            peak_memory_bytes=greatest("peak_memory_bytes"),
        )

    def stop(self) -> None:
        """From any thread: makes `ask` raise soon."""
        self._stopped.set()
        self._backend.stop()

    def close(self) -> None:
        self._backend.close()

    def _lacking(self, wanted: dict[str, Prompt]) -> dict[str, Prompt]:
        if unseen := wanted.keys() - self._asked.keys():
            self._asked |= self._store.read(unseen)
        return {key: prompt for key, prompt in wanted.items() if key not in self._asked}

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One run at a time asks a model, so that runs side by side do not pay for the same prompt."""
        lock = FileLock(lock_of(self._store.folder))
        while not lock.is_locked:
            self._require_going()
            with suppress(Timeout):
                lock.acquire(timeout=0.5)
        try:
            yield
        finally:
            lock.release()

    def _fill(self, request: Request, lacking: dict[str, Prompt]) -> None:
        description = f"Asking {self._model.model} {len(lacking):,} prompts"
        silent = nullcontext(lambda amount: None)
        with progress(description, len(lacking)) if len(lacking) >= _WORTH_A_MESSAGE else silent as advance:
            while lacking:
                self._require_going()
                for answered in self._some_replies(request, lacking):
                    for key in answered:
                        del lacking[key]
                    advance(len(answered))

    def _some_replies(self, request: Request, lacking: dict[str, Prompt]) -> Iterator[list[str]]:
        """Asks as many as the back end takes at once and the budget allows. Yields the keys of stored replies."""
        keys = list(islice(lacking, self._backend.prompts_at_once))
        amounts = [self._backend.most_tokens(request, lacking[key]) for key in keys]
        unsettled = dict(enumerate(amounts[: self._budget.set_aside(amounts)]))
        try:
            with closing(self._backend.answer(request, [lacking[keys[place]] for place in unsettled])) as batches:
                for batch in batches:
                    replies = {keys[place]: reply for place, reply in batch.items()}
                    self._store.write(replies)
                    self._asked |= replies
                    self._budget.correct(sum(each.tokens - unsettled.pop(place) for place, each in batch.items()))
                    yield list(replies)
        finally:
            self._budget.correct(-sum(unsettled.values()))

    def _require_going(self) -> None:
        if self._stopped.is_set():
            raise TagboardError("The run was stopped.")
