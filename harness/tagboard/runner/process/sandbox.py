"""Runs a program under bubblewrap: no network, no secrets, and no files but the libraries and those named."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from tagboard.errors import TagboardError
from tagboard.paths import PACKAGE, bundled, cache_dir, store_dir
from tagboard.runner.process.limits import GIB, Limits

SCRATCH = Path("/scratch")
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/ld.so.cache", "/etc/alternatives", "/sys/devices/system/cpu"),
)
# CUDA reads the driver's state and the cards' places on the bus from these.
_GPU_FACTS = ("/sys/module/nvidia", "/sys/module/nvidia_uvm", "/sys/bus/pci", "/sys/devices")
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", "sandbox"),
)


def ensure_sandbox() -> None:
    """Raises unless Python really starts in the sandbox. Nothing ever falls back to running outside it."""
    _try_once(_bubblewrap())


def confine(
    argv: Sequence[str],
    readable: Iterable[Path] = (),
    writable: Iterable[Path] = (),
    *,
    environment: Mapping[str, str] | None = None,
    mounts: Mapping[Path, Path] | None = None,
    gpu: bool = False,
    scratch_bytes: int = Limits.scratch_bytes,
) -> list[str]:
    """The command that runs `argv` in the sandbox, in an empty scratch folder, with no variables but those given.

    Paths keep their names; `mounts` maps other names inside to read-only folders outside. A symbolic link leads
    nowhere unless its target is readable too. The sandbox dies with the calling thread.
    """
    variables = {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "HOME": str(SCRATCH),
        "TMPDIR": str(SCRATCH),
        "USER": "entry",
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(map(str, [PACKAGE.parent, *_user_site()])),
        "HF_HUB_OFFLINE": "1",
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES") if name in os.environ},
        **(environment or {}),
    }
    libraries = [*map(Path, (*_SYSTEM, sys.prefix, sys.base_prefix)), PACKAGE, *_user_site()]
    layers: dict[Path, list[object]] = {path: ["--ro-bind-try", path, path] for path in libraries}
    hidden = _private_folders_in(libraries)
    layers |= {path: ["--tmpfs", path] for path in hidden}
    for path, size in ((SCRATCH, scratch_bytes), (Path("/tmp"), GIB), (Path("/dev/shm"), GIB)):
        layers[path] = ["--size", size, "--tmpfs", path]
    layers |= {path.absolute(): ["--ro-bind", path.absolute(), path.absolute()] for path in readable}
    layers |= {inside: ["--ro-bind", outside, inside] for inside, outside in (mounts or {}).items()}
    layers |= {path.absolute(): ["--bind", path.absolute(), path.absolute()] for path in writable}
    if gpu:
        layers |= {path: ["--dev-bind", path, path] for path in Path("/dev").glob("nvidia*")}
        layers |= {path: ["--ro-bind-try", path, path] for path in map(Path, _GPU_FACTS)}
    # `env -i`, because with bubblewrap's own --clearenv the old variables stay legible in /proc/1/environ.
    command: list[object] = ["/usr/bin/env", "-i", *(f"{name}={value}" for name, value in variables.items())]
    command += [_bubblewrap(), *_ISOLATION, "--proc", "/proc", "--dev", "/dev"]
    for path in sorted(layers):  # a folder before what is inside it
        command += layers[path]
    for path in (*hidden, Path("/dev"), Path("/")):
        command += ["--remount-ro", path]
    return [*map(str, command), "--chdir", str(SCRATCH), "--", *argv]


def _user_site() -> list[Path]:
    return [Path(site.USER_SITE)] if site.USER_SITE and site.USER_SITE in sys.path else []


def _private_folders_in(libraries: list[Path]) -> list[Path]:
    """Where the store, say, lies inside a library folder, the place at which the sandbox would show it."""
    mirror = os.environ.get("TAGBOARD_MIRROR", "").removeprefix("file://")
    private = [store_dir(), cache_dir(), bundled("leaderboard"), Path.home(), Path.cwd()]
    private += [Path(mirror).expanduser()] if mirror else []
    return [
        library / folder.relative_to(library.resolve())
        for folder in {folder.resolve() for folder in private if folder.is_dir()}
        for library in libraries
        if library.resolve() in folder.parents
    ]


def _bubblewrap() -> str:
    path = shutil.which("bwrap")
    if path is None:
        raise TagboardError(
            "The sandbox needs Linux and bubblewrap 0.8 or later (`sudo apt-get install bubblewrap`), "
            "and `bwrap` is not on the PATH. Nothing was run."
        )
    return path


@cache
def _try_once(bubblewrap: str) -> None:
    command = confine([sys.executable, "-c", "import tagboard; print('confined')"])
    trial = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if trial.returncode or trial.stdout.strip() != "confined":
        raise TagboardError(
            f"{bubblewrap} could not set up the sandbox, so nothing was run: {trial.stderr.strip()}\n"
            "It needs version 0.8 or later and user namespaces. On Ubuntu 24.04, allow them with "
            "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
        )
