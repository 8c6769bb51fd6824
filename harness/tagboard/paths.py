"""Where Tagboard keeps things, and where it finds what it ships with."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent


def store_dir() -> Path:
    """Converted and imported datasets. Imported ones exist nowhere else, so this is no cache."""
    return (_home() or platformdirs.user_data_path("tagboard")) / "datasets"


def cache_dir(section: str = "") -> Path:
    """What can be computed or downloaded again, one section per kind."""
    home = _home()
    return (home / "cache" if home else platformdirs.user_cache_path("tagboard")) / section


def bundled(relative: str) -> Path:
    """`submissions`, `leaderboard/results` or `docs`, in a wheel or in a checkout."""
    in_wheel = PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else PACKAGE.parents[1]) / relative


def _home() -> Path | None:
    home = os.environ.get("TAGBOARD_HOME")
    return Path(home).expanduser().resolve() if home else None
