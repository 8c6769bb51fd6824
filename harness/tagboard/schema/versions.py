"""Versions of what users store, and the names that the protocol fixes."""

from typing import Final, Literal

SCHEMA_VERSION: Final = 2
STANDARD = "standard"

Task = Literal["link", "node"]
TASKS: tuple[Task, ...] = ("link", "node")
RUNS = 5
