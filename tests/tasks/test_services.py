"""Prompting as an entry does it: through the commands, with a stand-in for the endpoint."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import support
import tagboard
from support.endpoints import completion, stand_in
from support.pages import parsed, text
from support.planted import communities, write_entry
from tagboard.data import store
from tagboard.errors import EntryError, TagboardError
from tagboard.schema.entries import read_entry
from tagboard.tasks.services import Services
from tagboard.text.prompting.access import granted

KEY = "key-of-this-test"
DECLARED = '[language_models.lm]\nmodel = "served"\nendpoint = "mine"\ninput_price = 2\noutput_price = 10\n'
CODE = f"""
import os

class Model:
    def fit(self, graph, train, valid, context):
        assert {KEY[:5]!r} + {KEY[5:]!r} not in repr(os.environ) + open("/proc/self/environ").read()
        assert context.complete("lm", ["Hello"], max_tokens=3) == [""]
        self.context = context

    def classify(self, graph, nodes, known):
        return self.context.choose("lm", [graph.texts[node] for node in nodes], known.class_names)
"""
RUN = ("run", "./mine", "-d", "planted", "--level", 1, "--runs", 2)
PROMPTS = 1 + 12 + 12  # in `fit`, and for the validation and test nodes


def knowing(request, **counts):
    topic = re.search(r"topic(\d)", request.prompt)
    return completion(f"class{topic[1]}" if topic else "", **counts)


@pytest.fixture(autouse=True)
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TAGBOARD_KEY_MINE", KEY)
    store.save(communities("planted", 60))
    return write_entry(tmp_path, code=CODE, modality="text", tasks=["node"], top=DECLARED)


def sheet_in(folder):
    return json.loads((folder / "results/mine/planted/node.json").read_text())


def test_a_prompt_is_paid_for_once_and_always_counted(cli, tmp_path, entry):
    support.program("bwrap")
    assert "give --endpoint mine=URL" in cli(*RUN, status=1).stderr
    with stand_in(knowing) as (address, requests):
        bound = (*RUN, "--endpoint", f"mine={address}")
        first = cli(*bound, "--log", "entry.log")
        sheet, cost = sheet_in(tmp_path), sheet_in(tmp_path)["cost"]["language_models"]["lm"]
        assert sheet["scores"]["accuracy"]["mean"] == 1
        assert len(requests) == cost["calls"] == PROMPTS
        assert (cost["input_tokens"], cost["output_tokens"], cost["faults"]) == (250, 50, {"empty": 1})
        assert cost["dollars"] == pytest.approx((250 * 2 + 50 * 10) / 1e6)
        assert "25 calls, 250 tokens in and 50 out" in first.stderr and "1 empty" in first.stderr
        assert sheet["provenance"]["not_reproducible"] in first.stderr

        cli(*bound, "--force", "--sandbox", "--max-tokens", 0)
        assert sheet_in(tmp_path)["cost"]["language_models"]["lm"] == cost
        assert len(requests) == PROMPTS

        manifest = entry / "submission.toml"
        manifest.write_text(manifest.read_text().replace("output_price = 10", "output_price = 0"))
        assert "Reused" in cli(*bound).stderr
        assert sheet_in(tmp_path)["cost"]["language_models"]["lm"]["dollars"] == pytest.approx(500 / 1e6)

        assert "They are kept in" in cli(*RUN, "--endpoint", f"mine={address}/other").stderr
        assert len(requests) == 2 * PROMPTS
    assert {each.headers["Authorization"] for each in requests} == {f"Bearer {KEY}"}
    written = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    assert not any(secret.encode() in each for secret in (KEY, address) for each in written)


def test_what_prompts_cost_reaches_the_report_and_the_site(cli, tmp_path):
    def slowly(request):
        time.sleep(0.02)
        return knowing(request)

    with stand_in(slowly) as (address, _):
        cli(*RUN, "--endpoint", f"mine={address}")
    (row,) = csv.DictReader(cli("report", "results", "--format", "csv").stdout.splitlines())
    assert (float(row["prompt_calls"]), float(row["prompt_input_tokens"])) == (PROMPTS, 250)
    assert float(row["prompt_dollars"]) == pytest.approx((250 * 2 + 50 * 10) / 1e6)
    assert float(row["seconds_from_text"]) >= PROMPTS * 0.02, "all prompts but one are made after `fit`"
    assert "cannot be reproduced" in row["not_reproducible"]

    cli("site", "results", "--out", "site")
    pages = [text(parsed(page.read_bytes())) for page in (tmp_path / "site").rglob("*.html")]
    says = ("25 calls, 250 tokens in and 50 out", "$0.0010", "1 empty", "cannot be reproduced", "served")
    assert sum(all(words in page for words in says) for page in pages) == 2, "the board and the factsheet"
    assert all(words in " ".join(cli("report", "results").stdout.split()) for words in says)


def test_the_limit_ends_the_command_and_nothing_is_lost(cli, tmp_path):
    with stand_in(lambda request: knowing(request, tokens=(99, 1))) as (address, requests):
        bound = (*RUN, "--endpoint", f"mine={address}")
        stopped = cli(*bound, "--max-tokens", 1500, status=1).stderr
        assert "Stopped at the limit of 1,500 tokens" in stopped and "Traceback" not in stopped
        assert 5 < len(requests) <= 15
        cli(*bound)
        assert len(requests) == PROMPTS
    assert not list((tmp_path / "home/cache/runs").iterdir())


@pytest.mark.parametrize("interrupts", [True, False])
def test_a_silent_server_holds_up_neither_ctrl_c_nor_the_time_limit(tmp_path, interrupts):
    arrived, released = threading.Event(), threading.Event()
    with stand_in(lambda request: (arrived.set(), released.wait(120), knowing(request))[2]) as (address, _):
        command = [sys.executable, "-m", "tagboard", *map(str, RUN), "--endpoint", f"mine={address}"]
        command += [] if interrupts else ["--time-limit", "3"]
        restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=restore) as process:
            try:
                if interrupts and arrived.wait(60):
                    os.kill(process.pid, signal.SIGINT)
                assert ("Aborted" if interrupts else "time limit of 3 seconds") in process.communicate(timeout=60)[1]
            finally:
                released.set()
                process.kill()


def test_evaluate_prompts_from_the_callers_process():
    class Model:
        def fit(self, graph, train, valid, context):
            self.context = context

        def classify(self, graph, nodes, known):
            return self.context.choose("lm", [graph.texts[node] for node in nodes], known.class_names)

    given = {"modality": "text", "runs": 1, "language_models": {"lm": {"model": "served", "endpoint": "mine"}}}
    with pytest.raises(TagboardError, match="asks for the endpoint 'mine'"):
        tagboard.evaluate(Model, "planted", "node", **given)
    with stand_in(knowing) as (address, requests):
        sheet = tagboard.evaluate(Model, "planted", "node", endpoint={"mine": address}, **given)
    cost = sheet.cost.language_models["lm"]
    assert (cost.calls, cost.dollars) == (len(requests), None)
    # The timed calls were all answered from the cache, and still count what their prompts cost.
    assert min(sheet.runs[0].timing.seconds) > cost.seconds / cost.calls


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("choose", "lmm", ["a"], ["b"]), "No language model 'lmm'. Did you mean 'lm'"),
        (("choose", "lm", ["a"], []), "at least 1 item"),
        (("choose", "lm", ["a"], ["b", " "]), "at least 1 character"),
        (("complete", "lm", ["a"], 0), "greater than or equal to 1"),
        (("rank", "lm", [["a", "b", "c"]]), "at most 2 items"),
        (("usage",), "no method 'usage'"),
    ],
)
def test_bad_arguments_are_explained_before_anything_is_sent(entry, call, message):
    with stand_in(knowing) as (address, requests):
        services = Services(read_entry(entry).manifest, "cpu", access=granted({"mine": address}))
        with pytest.raises(EntryError, match=message):
            services(*call)
        assert np.shape(services("choose", "lm", [], ["a", "b"])) == (0, 2)
    assert requests == []
