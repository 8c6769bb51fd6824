import os
import subprocess
import sys

import pytest

# Tests run side by side, and threads that spin while they wait for a busy core slow everything several times over.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """One store and cache for the whole suite, away from the user's own."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGBOARD_HOME", str(folder))
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        if mirror := os.environ.get("TAGBOARD_MIRROR"):
            patch.setenv("TAGBOARD_MIRROR", mirror if "://" in mirror else os.path.abspath(mirror))  # noqa: PTH100
        yield folder


@pytest.fixture(scope="session")
def mirror():
    """For tests that need the real datasets."""
    if not os.environ.get("TAGBOARD_MIRROR"):
        pytest.skip("needs the real datasets: set TAGBOARD_MIRROR")


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in `tmp_path`, and checks its exit status unless `status` is None."""

    def run(*arguments, status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "tagboard", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            check=False,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    return run
