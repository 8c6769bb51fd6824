"""A stand-in for OpenAI's chat completions API on loopback, for what a real server does not do on demand."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


def completion(content, finish_reason="stop", logprobs=None, tokens=(10, 2), **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason, "logprobs": logprobs}
    return {"choices": [choice], "usage": {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}}


@contextmanager
def stand_in(respond):
    """Yields the address and the list of requests, each with `prompt`, `body` and `headers`.

    `respond` maps a request to a body, or to (status, body) or (status, body, headers).
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = SimpleNamespace(prompt=body["messages"][0]["content"], body=body, headers=self.headers)
            requests.append(request)
            reply = respond(request)
            status, content, headers, *_ = (*reply, {}) if isinstance(reply, tuple) else (200, reply, {})
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, *arguments):
            pass  # a client that has timed out is gone

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
