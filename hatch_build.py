"""Puts the entries and the published results in the wheel; an editable install reads the checkout's."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ("submissions", "leaderboard/results", "docs")


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name != "wheel" or version == "editable":
            return
        for folder in BUNDLED:
            for file in Path(self.root, folder).rglob("*"):
                relative = file.relative_to(self.root)
                if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in relative.parts):
                    build_data["force_include"][str(file)] = f"tagboard/bundled/{relative.as_posix()}"
