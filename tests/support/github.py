"""A git repository, and as much of GitHub's API as the workflows need, on loopback."""

import json
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

REPOSITORY = "owner/board"
BOT = {"login": "github-actions[bot]"}


def git(folder, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    command = ["git", "-C", str(folder), *settings, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Change")
    return git(folder, "rev-parse", "HEAD")


@contextmanager
def github_api(folder, previewed=None, head=None, comments=(), conclusion="success", pages=None):
    """Yields a `workflow_run` job's variables. Pull request 7 is at the commit `head`, and has `comments`.

    `pages` is the site's address, once GitHub Pages is on.
    """

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            address = urlsplit(self.path)
            query, path = dict(parse_qsl(address.query)), address.path.removeprefix(f"/repos/{REPOSITORY}/")
            assert self.headers["Authorization"] == "Bearer token"
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            match self.command, path.split("/"):
                case "GET", ["pulls"]:
                    reply = [{"number": 7, "head": {"sha": head}}] * (query["head"] == "contributor:entry")
                case "GET", ["pages"] if pages:
                    reply = {"build_type": "workflow", "html_url": pages}
                case "GET", ["pages"]:
                    self.send_error(404)
                    return
                case "GET", ["issues", "7", "comments"]:
                    size = int(query["per_page"])
                    reply = [each | {"id": at} for at, each in enumerate(comments)][(int(query["page"]) - 1) * size :][
                        :size
                    ]
                case "POST", ["issues", "7", "comments"]:
                    comments.append(reply := sent | {"user": BOT})
                case "PATCH", ["issues", "comments", number]:
                    comments[int(number)] = reply = comments[int(number)] | sent
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST = do_PATCH = answer

        def log_message(self, *arguments):
            pass

    run = {
        "head_sha": previewed,
        "head_branch": "entry",
        "head_repository": {"owner": {"login": "contributor"}},
        "conclusion": conclusion,
        "html_url": "https://example.org/run",
    }
    (folder / "event.json").write_text(json.dumps({"workflow_run": run}))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield {
                "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
                "GITHUB_EVENT_PATH": str(folder / "event.json"),
                "GITHUB_REPOSITORY": REPOSITORY,
                "NO_PROXY": "127.0.0.1",
                "no_proxy": "127.0.0.1",
            }
        finally:
            server.shutdown()
