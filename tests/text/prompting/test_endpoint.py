import math
import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from support.encoders import CHAT_TEMPLATE, tiny_model
from support.endpoints import completion, stand_in
from tagboard.errors import TagboardError
from tagboard.schema.language_models import LanguageModel
from tagboard.text.prompting import endpoint, local
from tagboard.text.prompting.access import OutOfTokensError, granted
from tagboard.text.prompting.prompter import Prompter
from tagboard.text.prompting.requests import Request

KEY = "key-of-this-test"
COMPLETE, CHOOSE = Request("complete", 5), Request("choose", options=["cats", "dogs"])
PROMPTS = [f"prompt {number:02}" for number in range(40)]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TAGBOARD_KEY_MINE", KEY)


def prompter(address, max_tokens=None, model="served", **settings):
    declared = LanguageModel(model=model, endpoint="mine", **settings)
    return closing(Prompter(declared, granted({"mine": address}, max_tokens)))


def echo(request):
    return completion(request.prompt.upper())


def test_a_real_server_replies_as_the_same_model_does_locally(tmp_path, monkeypatch):
    folder = tiny_model(tmp_path / ("a" * 40), "llama", chat_template=CHAT_TEMPLATE, eos_token_id=2)
    monkeypatch.setattr(local, "model_folder", lambda download: folder)
    monkeypatch.setenv("TAGBOARD_PRECISION", "float32")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder, "--device", "cpu"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    prompts = ["w4 w5", "w6", "w7 w8 w9", "w6"]
    with subprocess.Popen(
        command, env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    ) as server:
        try:
            with closing(Prompter(LanguageModel(model="org/tiny"), granted())) as own:
                expected, _ = own.ask(COMPLETE, prompts)
            while server.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            with prompter(f"http://127.0.0.1:{port}/v1", model=str(folder)) as served:
                assert [each.strip() for each in served.ask(COMPLETE, prompts)[0]] == expected
                counts = {"calls", "input_tokens", "output_tokens", "faults"}
                assert served.usage().model_dump(include=counts) == own.usage().model_dump(include=counts)
                assert served.usage().input_tokens == 3 * 8 + 6
                [chances], _ = served.ask(Request("choose", options=["w10", "w11"]), ["w4"])
                assert sum(chances) == 1
        finally:
            server.kill()
    with prompter(f"http://127.0.0.1:{port}/v1", 0, str(folder)) as again:
        assert [each.strip() for each in again.ask(COMPLETE, prompts)[0]] == expected


def test_runs_side_by_side_pay_once_and_each_reports_the_whole_cost():
    together = threading.Barrier(endpoint.AT_ONCE, timeout=20)

    def respond(request):
        together.wait()  # so several requests must be under way at once
        return echo(request)

    def run(_):
        with prompter(address) as asked:
            return asked.ask(COMPLETE, PROMPTS * 2), asked.usage()

    with stand_in(respond) as (address, requests), ThreadPoolExecutor() as pool:
        first, *others = pool.map(run, range(3))
    assert sorted(each.prompt for each in requests) == PROMPTS
    (replies, seconds), usage = first
    assert replies == [each.upper() for each in PROMPTS * 2]
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (40, 400, 80)
    assert 0 < seconds == pytest.approx(usage.seconds)
    assert [each[1].calls for each in others] == [40, 40] and all(each[0] == first[0] for each in others)


def test_the_model_the_address_and_the_settings_are_part_of_the_key():
    with stand_in(echo) as (address, requests):
        for suffix, request, settings in [
            ("", COMPLETE, {}),
            ("/other", COMPLETE, {}),
            ("", Request("complete", 6), {}),
            ("", COMPLETE, {"model": "other"}),
            ("", COMPLETE, {"reasoning_tokens": 100}),
            ("", COMPLETE, {"input_price": 1, "output_price": 2}),
        ]:
            with prompter(address + suffix, **settings) as asked:
                asked.ask(request, ["same"])
    assert [each.body["max_tokens"] for each in requests] == [5, 5, 6, 5, 105]


def test_the_limit_stops_before_it_is_passed_and_the_next_command_goes_on():
    with stand_in(lambda request: completion("yes", tokens=(45, 5))) as (address, requests):
        with prompter(address, 500) as asked, pytest.raises(OutOfTokensError, match="limit of 500 tokens: 450 are"):
            asked.ask(COMPLETE, PROMPTS)
        assert len(requests) == 9
        with prompter(address) as asked:
            assert asked.ask(COMPLETE, PROMPTS)[0] == ["yes"] * 40
    assert len(requests) == 40


def test_a_server_that_ignores_the_length_of_a_reply_is_not_asked_on():
    with stand_in(lambda request: completion("long", tokens=(10, 9000))) as (address, requests):
        with prompter(address, 5000) as asked, pytest.raises(OutOfTokensError):
            asked.ask(COMPLETE, PROMPTS)
        assert len(requests) == endpoint.AT_ONCE


def test_faulty_replies_are_counted():
    replies = {
        "empty": completion(None),
        "cut": completion("dogs and", "length"),
        "refused": completion(None, refusal="No."),
        "filtered": (400, {"error": {"message": "Filtered.", "code": "content_filter"}}),
        "other": {"choices": [{"message": {"content": "mice"}}]},
    }
    with stand_in(lambda request: replies[request.prompt.split()[0]]) as (address, _):
        with prompter(address) as asked:
            assert asked.ask(COMPLETE, list(replies))[0] == ["", "dogs and", "", "", "mice"]
            assert asked.usage().faults == {"cut_off": 1, "empty": 1, "refused": 2}
        with prompter(address) as asked:
            assert asked.ask(CHOOSE, list(replies))[0] == [[0.5, 0.5], [0, 1], *[[0.5, 0.5]] * 3]
            assert asked.usage().faults == {"empty": 1, "no_option": 1, "refused": 2}


def test_choose_uses_the_likelihoods_that_a_server_gives():
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in [("dog", 0.6), ("Cat", 0.2)]]
    reply = completion("dogs", logprobs={"content": [top[0] | {"top_logprobs": top}]})
    with stand_in(lambda request: reply) as (address, requests), prompter(address) as asked:
        assert asked.ask(CHOOSE, ["Which?"])[0] == [pytest.approx([0.25, 0.75])]
    assert requests[0].body["logprobs"] and requests[0].prompt.endswith("\ncats\ndogs")


def test_parameters_that_a_reasoning_model_refuses_are_left_out():
    complaints = {
        "max_tokens": "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        "temperature": "'temperature' does not support 0 with this model.",
        "logprobs": "'logprobs' is not supported with this model.",
    }

    def respond(request):
        wrong = [complaint for name, complaint in complaints.items() if name in request.body]
        return (400, {"error": {"message": wrong[0]}}) if wrong else completion("cats")

    with stand_in(respond) as (address, requests), prompter(address) as asked:
        assert asked.ask(CHOOSE, ["Which?"])[0] == [[1, 0]]
    assert requests[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


def test_rate_limits_and_timeouts_are_tried_again(monkeypatch):
    monkeypatch.setattr(endpoint, "TIMEOUT_SECONDS", 1.0)

    def respond(request):
        if len(requests) == 3:
            time.sleep(1.5)
        return ({1: 429, 2: 503}[len(requests)], {}, {"retry-after-ms": "1"}) if len(requests) < 3 else echo(request)

    with stand_in(respond) as (address, requests), prompter(address) as asked:
        assert asked.ask(COMPLETE, ["a"])[0] == ["A"]
        assert len(requests) >= 4 and asked.usage().calls == 1


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ((200, b"<html>"), "sent what is no chat completion"),
        ({"choices": []}, "sent what is no chat completion"),
        (completion(["a list"]), "sent what is no chat completion"),
        ((401, {"error": {"message": f"Wrong key: {KEY}"}}), r"401 .*Wrong key: \[key\].* TAGBOARD_KEY_MINE"),
        ((429, {}, {"retry-after-ms": "1"}), "answered 429"),
        ((307, {}, {"Location": "/elsewhere"}), "Redirects are not followed"),
    ],
)
def test_a_failure_is_explained_and_loses_no_other_reply(broken, message):
    mended = []
    with stand_in(lambda each: broken if each.prompt == PROMPTS[20] and not mended else echo(each)) as (address, seen):
        with prompter(address) as asked, pytest.raises(TagboardError, match=message):
            asked.ask(COMPLETE, PROMPTS)
        mended.append(True)
        with prompter(address) as asked:
            assert asked.ask(COMPLETE, PROMPTS)[0] == [each.upper() for each in PROMPTS]
    assert sum(each.prompt != PROMPTS[20] for each in seen) == 39


def test_only_the_labels_own_key_is_sent_and_it_is_not_stored(tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "TAGBOARD_KEY_OTHER"):
        monkeypatch.setenv(name, "not-for-this-server")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: not-for-this-server\nX-Own: not-for-this-server")
    with stand_in(lambda request: completion(str(request.headers["Authorization"]))) as (address, requests):
        with prompter(address) as asked:
            assert asked.ask(COMPLETE, ["with"])[0] == ["Bearer [key]"]
        monkeypatch.delenv("TAGBOARD_KEY_MINE")
        with prompter(address) as asked:
            asked.ask(COMPLETE, ["without"])
    assert [each.headers["Authorization"] for each in requests] == [f"Bearer {KEY}", None]
    assert not any("not-for-this-server" in str(each.headers) for each in requests)
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_stopping_does_not_wait_for_the_server():
    arrived, released = threading.Event(), threading.Event()

    def respond(request):
        arrived.set()
        released.wait(60)
        return echo(request)

    with stand_in(respond) as (address, _), prompter(address) as asked, ThreadPoolExecutor() as pool:
        asking = pool.submit(asked.ask, COMPLETE, ["a"])
        arrived.wait(20)
        asked.stop()
        assert "stopped" in str(asking.exception(20))
        released.set()
