"""The back end for a server with OpenAI's chat completions API."""

import queue
import threading
import time
from collections.abc import Generator, Sequence
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from tagboard.errors import TagboardError, shortened
from tagboard.schema.language_models import Fault, LanguageModel
from tagboard.text.keys import key_variable, read_key
from tagboard.text.prompting.options import Token, option_chances, with_options
from tagboard.text.prompting.requests import TEMPLATE_TOKENS, Prompt, Reply, Request, most_tokens_in

AT_ONCE = 8
RETRIES = 6
TIMEOUT_SECONDS = 300.0
_TOP_LOGPROBS = 20  # the most that the API allows
_SPARE_TOKENS = 16  # for words around a chosen option
_BYTES_PER_TOKEN = 4  # where a server counts none
_OUR_HEADERS = {
    *("host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"),
    "x-stainless-raw-response",  # the client reads this one back
}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Logprobs(BaseModel):
    content: list[Token] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Counts(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    """The part of a reply that is used. The client itself checks nothing."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Counts | None = None


class Endpoint:
    prompts_at_once = 256

    def __init__(self, model: LanguageModel, address: str) -> None:
        self.identity: Sequence[str] = (model.model, address, str(model.reasoning_tokens))
        self._model, self._label = model, model.endpoint or ""
        self._key = read_key(self._label)
        self._client = openai.OpenAI(
            base_url=address,
            api_key="set by _own_headers",
            max_retries=RETRIES,
            timeout=httpx2.Timeout(TIMEOUT_SECONDS, connect=10),
            http_client=httpx2.Client(follow_redirects=False, event_hooks={"request": [self._own_headers]}),
        )
        self._refused_parameters: set[str] = set()
        self._stopped = threading.Event()

    def most_tokens(self, request: Request, prompt: Prompt) -> int:
        return most_tokens_in(_message(request, prompt)) + TEMPLATE_TOKENS + self._reply_limit(request)

    def answer(self, request: Request, prompts: Sequence[Prompt]) -> Generator[dict[int, Reply]]:
        """A prompt is sent only as an earlier one's reply is taken. After a failure, those under way are kept."""
        arrivals: queue.SimpleQueue[tuple[int, Reply | Exception]] = queue.SimpleQueue()

        def send(place: int) -> None:
            try:
                arrivals.put((place, self._reply(request, prompts[place])))
            except Exception as error:
                arrivals.put((place, error))

        unsent, under_way = list(reversed(range(len(prompts)))), 0
        failures: list[Exception] = []
        while True:
            while unsent and under_way < AT_ONCE and not (failures or self._stopped.is_set()):
                # Not a pool: Ctrl-C would wait for its threads until the server answers.
                threading.Thread(target=send, args=[unsent.pop()], daemon=True).start()
                under_way += 1
            if not under_way:
                break
            try:
                place, reply = arrivals.get(timeout=0.2)
            except queue.Empty:
                if self._stopped.is_set():
                    return
                continue
            under_way -= 1
            if isinstance(reply, Exception):
                failures.append(reply)
            else:
                yield {place: reply}
                if reply.tokens > self.most_tokens(request, prompts[place]):
                    unsent.clear()  # the server ignored the limit on a reply, so the budget must be asked again
        if failures:
            raise failures[0]

    def stop(self) -> None:
        self._stopped.set()

    def close(self) -> None:
        self._client.close()

    def _own_headers(self, request: httpx2.Request) -> None:
        """The client would add OpenAI's key, organisation and more from the environment, whatever the address."""
        for name in set(request.headers) - _OUR_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _reply_limit(self, request: Request) -> int:
        longest = max(map(most_tokens_in, request.options), default=0)
        return (request.max_tokens or longest + _SPARE_TOKENS) + self._model.reasoning_tokens

    def _reply(self, request: Request, prompt: Prompt) -> Reply:
        message = _message(request, prompt)
        completion, seconds = self._complete(request, message)
        choice, counts = completion.choices[0], completion.usage or _Counts()
        text = self._without_key(choice.message.content or "")
        fault: Fault | None = None
        if choice.message.refusal or choice.finish_reason == "content_filter":
            fault = "refused"
        elif choice.finish_reason == "length":
            fault = "cut_off"
        elif not text.strip():
            fault = "empty"
        value: Any = text
        if request.method == "choose":
            tokens = choice.logprobs.content if choice.logprobs else None
            value = None if fault == "refused" else option_chances(request.options, text, tokens or [])
            fault = None if value else fault or "no_option"
            value = value or [1 / len(request.options)] * len(request.options)
        input_tokens = counts.prompt_tokens or -(-most_tokens_in(message) // _BYTES_PER_TOKEN)
        output_tokens = counts.completion_tokens or -(-most_tokens_in(text) // _BYTES_PER_TOKEN)
        return Reply(value, input_tokens, output_tokens, seconds, fault)

    def _complete(self, request: Request, message: str) -> tuple[_Completion, float]:
        while True:
            parameters = self._parameters(request)
            start = time.perf_counter()
            try:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self._model.model, messages=[{"role": "user", "content": message}], **parameters
                )
                return _Completion.model_validate_json(response.content), time.perf_counter() - start
            except openai.APIStatusError as error:
                if error.code in ("content_filter", "content_policy_violation", "invalid_prompt"):
                    filtered = _Choice(message=_Message(), finish_reason="content_filter")
                    return _Completion(choices=[filtered]), time.perf_counter() - start
                if not (refused := _parameter_refused(error, parameters)):
                    raise self._failure(f"answered {error.status_code}", error.message, self._advice(error)) from None
                self._refused_parameters.add(refused)
            except openai.APITimeoutError:
                raise self._failure("timed out", f"{RETRIES + 1} times", "Is the server overloaded?") from None
            except openai.APIConnectionError as error:
                raise self._failure("cannot be reached", str(error.__cause__), "Check its address.") from None
            except ValidationError as error:
                advice = "Its address usually ends in /v1."
                raise self._failure("sent what is no chat completion", error.errors()[0]["msg"], advice) from None

    def _parameters(self, request: Request) -> dict[str, Any]:
        """Some servers ignore `max_completion_tokens` in silence, while those that want it refuse `max_tokens`."""
        refused = self._refused_parameters
        parameters: dict[str, Any] = {
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": self._reply_limit(request)
        }
        if "temperature" not in refused:
            parameters["temperature"] = 0
        if request.method == "choose" and "logprobs" not in refused:
            parameters |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
        return parameters

    def _advice(self, error: openai.APIStatusError) -> str:
        match error.status_code:
            case 401 | 403:
                return f"Check the key in {key_variable(self._label)}."
            case 404:
                return "Check the model's name, and the address, which usually ends in /v1."
            case 400 | 413 | 422:
                return "Check the model's name, and that the prompts fit its context."
            case status if status < 400:
                return "Redirects are not followed: give the final address."
            case _:
                return "Try again later."

    def _failure(self, what: str, detail: str, advice: str) -> TagboardError:
        detail = shortened(self._without_key(detail), 400)
        return TagboardError(f"The endpoint '{self._label}' {what} ({detail}). {advice} Replies so far are cached.")

    def _without_key(self, text: str) -> str:
        """A server may quote it. Local servers are given keys such as "x", which are no secret."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _message(request: Request, prompt: Prompt) -> str:
    if not isinstance(prompt, str):
        raise TagboardError("OpenAI's API has no cross-encoders: for `rank`, declare a Hugging Face model.")
    return with_options(prompt, request.options) if request.options else prompt


def _parameter_refused(error: openai.APIStatusError, sent: dict[str, Any]) -> str | None:
    """One that the request can do without. Reasoning models refuse all three."""
    if error.status_code not in (400, 403, 422):
        return None
    signs = {"logprobs": "logprobs", "temperature": "temperature", "max_tokens": "max_completion_tokens"}
    return next((name for name, sign in signs.items() if name in sent and sign in error.message), None)
