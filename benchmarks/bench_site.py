"""`site`, `report` and `validate`, as whole processes, on about 1,000 made-up factsheets."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Row, seconds, tagboard


def rows() -> Iterator[Row]:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    from support.pages import every_problem
    from support.results import crowd, save
    from tagboard.data.catalog import SUITES

    with tempfile.TemporaryDirectory() as scratch:
        made_up = every_problem(SUITES["board"], extras=21, queries=600)
        results, site = save(made_up, Path(scratch, "results")), Path(scratch, "site")
        size = f"{len(made_up):,} factsheets"
        note = "28 entries on six graphs in every published setting, five runs of 600 queries; level 3 in `standard`"

        def build_anew() -> None:
            shutil.rmtree(site, ignore_errors=True)
            tagboard("site", results, "--out", site)

        yield Row(f"`site`, {size}", seconds(build_anew, repeats=3), goal=15, note=note)
        yield Row(f"`report`, {size}", seconds(lambda: tagboard("report", results), repeats=3), note=note)
        # `validate` would hold made-up results on the catalog's graphs against its lock.
        others = crowd(50, [f"made-up-{index}" for index in range(5)], queries=600, shipped=True)
        folder = save(others, Path(scratch, "others"))
        yield Row("`validate`, 500 factsheets", seconds(lambda: tagboard("validate", folder), repeats=3))
