"""Times, sizes and counts, as the pages print them."""

import json
import re

from tagboard.board import wording
from tagboard.schema.manifest import Params


def minus(numbers: str) -> str:
    """With true minus signs. A hyphen in a name stays."""
    return re.sub(r"(?<![\w=])-", "−", numbers) if "-" in numbers else numbers


def figure(value: float) -> str:
    """Three significant digits, and never an exponent in the usual range."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.3g}" if value == 0 or abs(value) >= 1e-4 else f"{value:.1e}"


def _in_units(value: float, units: tuple[tuple[float, str], ...]) -> str:
    size, unit = next((each for each in units if value >= each[0] * 0.9995), units[-1])
    return f"{figure(value / size)}{unit}"


def duration(time: float) -> str:
    return wording.seconds(time).replace(" ", "\xa0")


def seconds(time: float) -> str:
    """For an axis, whose round values would not be round in minutes."""
    return duration(time) if time < 60 else f"{figure(time)}\xa0s"


def memory(size: float) -> str:
    return _in_units(size, ((2**30, "\xa0GiB"), (2**20, "\xa0MiB")))


def count(number: float) -> str:
    return _in_units(number, ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")))


def times(ratio: float) -> str:
    return f"{figure(ratio)}×" if ratio >= 100 else f"{float(f'{ratio:.2g}'):g}×"


def overhead(ratio: float) -> str:
    """FOR as a multiple of the GCN's time."""
    return f"{ratio + 1:.1f}×" if 0.95 <= ratio + 1 < 9.95 else times(ratio + 1)


def settings(params: Params) -> str:
    return ", ".join(f"{name}\xa0=\xa0{json.dumps(value, ensure_ascii=False)}" for name, value in params.items())


def statistic(value: bool | int | float) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else figure(value)
