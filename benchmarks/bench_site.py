"""`site`, `report` and `validate`, as whole processes, on 500 made-up factsheets."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Row, seconds, tagboard

DATASETS = [f"made-up-{index}" for index in range(5)]


def rows() -> Iterator[Row]:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    from support.results import crowd, save

    with tempfile.TemporaryDirectory() as scratch:
        results = save(crowd(50, DATASETS, queries=600, shipped=True), Path(scratch, "results"))
        site = Path(scratch, "site")
        note = "50 entries on 10 boards, level 3, five runs of 600 queries"

        def build_anew() -> None:
            shutil.rmtree(site, ignore_errors=True)
            tagboard("site", results, "--out", site)

        yield Row("`site`, 500 factsheets", seconds(build_anew, repeats=3), goal=10, note=note)
        yield Row("`report`, 500 factsheets", seconds(lambda: tagboard("report", results), repeats=3), note=note)
        yield Row("`validate`, 500 factsheets", seconds(lambda: tagboard("validate", results), repeats=3), note=note)
