import hashlib
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tagboard.data import sources
from tagboard.data.sources import Source, fetch
from tagboard.errors import TagboardError

CONTENT = b"1,2\n" * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()
PAGE = b"<!DOCTYPE html><title>Sign in</title>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        reply = self.server.replies.pop(0)
        if isinstance(reply, int):
            self.send_error(reply)
            return
        body, length = reply if isinstance(reply, tuple) else (reply, len(reply))
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *message):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TAGBOARD_MIRROR", raising=False)
    monkeypatch.setattr(sources, "PAUSE_SECONDS", 0)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.source = Source("edges.csv", f"{server.url}/upstream", SHA256)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_page_and_half_a_file_leave_nothing_behind(server, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "ATTEMPTS", 1)
    server.replies = [PAGE, CONTENT[:2000], (CONTENT[:2000], len(CONTENT)), CONTENT]
    for _ in range(3):
        with pytest.raises(TagboardError, match="checksum"):
            fetch("toy", server.source)
        assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]
    assert fetch("toy", server.source).read_bytes() == CONTENT


def test_a_download_is_retried_and_kept(server):
    server.replies = [503, PAGE, CONTENT]
    assert fetch("toy", server.source).read_bytes() == fetch("toy", server.source).read_bytes() == CONTENT
    assert len(server.paths) == 3


def test_a_failure_names_each_address_and_the_mirror_but_no_password(server, monkeypatch):
    monkeypatch.setenv("TAGBOARD_MIRROR", server.url.replace("//", "//me:secret@") + "/copy/")
    server.replies = [404, 403]
    with pytest.raises(TagboardError, match=r"TAGBOARD_MIRROR .* toy/edges\.csv") as raised:
        fetch("toy", server.source)
    assert f"{server.url}/copy/toy/edges.csv: HTTP 404\n  {server.url}/upstream: HTTP 403" in str(raised.value)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(("mirrored", "requests"), [(CONTENT, 0), (b"edited", 1)], ids=["right", "wrong"])
def test_a_mirror_folder_comes_first_and_is_checked(server, tmp_path, monkeypatch, mirrored, requests):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/edges.csv").write_bytes(mirrored)
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path))
    server.replies = [CONTENT]
    assert (fetch("toy", server.source).read_bytes(), len(server.paths)) == (CONTENT, requests)


def test_a_page_is_refused_even_without_a_checksum(server):
    server.replies = [PAGE] * 3
    with pytest.raises(TagboardError, match="a web page"):
        fetch("toy", Source("edges.csv", server.url))


def test_an_archived_copy_serves_when_the_address_is_gone(server):
    server.replies = [404, CONTENT]
    assert fetch("toy", replace(server.source, archived=f"{server.url}/archive")).read_bytes() == CONTENT
    assert server.paths == ["/upstream", "/archive"]


def test_what_a_killed_download_left_goes_with_the_next_even_if_that_fails(server, tmp_path):
    code = "from tagboard.data.sources import downloaded; import signal\n"
    code += "downloaded('toy', 'edges.csv', lambda path: (path.write_text('1,'), signal.raise_signal(signal.SIGKILL)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert list(tmp_path.rglob("*.part"))
    server.replies = [404]
    with pytest.raises(TagboardError):
        fetch("toy", server.source)
    assert not list(tmp_path.rglob("*.part"))


def test_a_damaged_download_is_replaced(server):
    server.replies = [CONTENT, CONTENT]
    fetch("toy", server.source).write_bytes(CONTENT[::-1])
    assert fetch("toy", server.source).read_bytes() == CONTENT


def test_git_blob_ids(tmp_path):
    source = Source(
        "file", None, blob="ce013625030ba8dba906f756967f9e9ca394464a"
    )  # echo hello | git hash-object --stdin
    (tmp_path / "file").write_bytes(b"hello\n")
    assert source.fault(tmp_path / "file") is None
    (tmp_path / "file").write_bytes(b"hallo\n")
    assert "wrong checksum" in source.fault(tmp_path / "file")
