"""Files at one commit of a git repository. GitHub's archives do not keep their bytes, but a commit does."""

import io
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tagboard.data.sources import TIMEOUT_SECONDS, Unavailable, shown

type Files = dict[str, str]
"""Text by path, in the order of the paths."""


@dataclass(frozen=True)
class Repository:
    urls: tuple[str, ...]
    """The makers' own, then others that hold the commit."""
    commit: str
    paths: str
    """A regular expression for the paths that are read. No other file is fetched."""

    def read(self, folder: Path) -> Files:
        """From a repository on this machine, bare or not."""
        git_dir = folder / ".git" if (folder / ".git").exists() else folder
        blobs = self._blobs(git_dir)
        output = io.BytesIO(_git(git_dir, "cat-file", "--batch", "--buffer", given=list(blobs.values())))
        files = {}
        for path in blobs:
            match output.readline().split():
                case [_, b"blob", size]:
                    files[path] = output.read(int(size)).decode()
                    output.read(1)
                case _:
                    raise Unavailable(f"it lacks {path}")
        return files

    def fetch(self, url: str, folder: Path) -> None:
        """Makes `folder` a bare repository with the commit, no history, and only the files that are read."""
        fetch = ("fetch", "--quiet", "--no-tags", "--no-auto-gc", "--filter=blob:none", "origin")
        _git(folder, "init", "--quiet", "--bare", "--template=", "--object-format=sha1")
        _git(folder, *fetch, "--depth=1", f"{self.commit}:refs/heads/pinned", url=url)
        # Git would fetch each missing file by a request of its own.
        _git(folder, *fetch, "--no-write-fetch-head", "--stdin", given=list(self._blobs(folder).values()), url=url)

    def _blobs(self, git_dir: Path) -> dict[str, str]:
        wanted = re.compile(self.paths)
        listing = _git(git_dir, "ls-tree", "-r", "-z", "--full-tree", self.commit).decode().split("\0")[:-1]
        rows = (row.split("\t", 1) for row in listing)
        return dict(sorted((path, about.split()[2]) for about, path in rows if wanted.fullmatch(path)))


def _git(git_dir: Path, *arguments: str, given: list[str] | None = None, url: str | None = None) -> bytes:
    """Without `url`, git may not reach out, as it would for a file that a partial clone lacks."""
    settings = {"protocol.allow": "never"}
    if url:
        settings = {
            "remote.origin.url": url,
            "fetch.negotiationAlgorithm": "noop",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": str(4 * TIMEOUT_SECONDS),
        }
    # In the environment, a mirror's password shows in no list of processes and in no file.
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1"}
    for number, (key, value) in enumerate(settings.items(), int(environment.get("GIT_CONFIG_COUNT") or 0)):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        environment["GIT_CONFIG_COUNT"] = str(number + 1)
    try:
        done = subprocess.run(
            ["git", f"--git-dir={git_dir}", *arguments],
            input="".join(f"{line}\n" for line in given or ()).encode(),
            capture_output=True,
            env=environment,
            check=False,
        )
    except FileNotFoundError as error:
        raise Unavailable("git is not installed") from error
    if done.returncode:
        raise Unavailable(shown(" ".join(done.stderr.decode(errors="replace").split())[:300]))
    return done.stdout
