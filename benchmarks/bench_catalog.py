"""First use of each open graph whose repository or converted copy is in TAGBOARD_MIRROR."""

from collections.abc import Iterator

from timing import Row, seconds


def rows() -> Iterator[Row]:
    from tagboard.data.catalog import CATALOG, SUITES

    for name in SUITES["open"]:
        if (entry := CATALOG[name]).whereabouts() == "files at hand":
            yield Row(f"Converting `{name}`", seconds(entry.build, repeats=3), note="without the download")
