"""Numbers and dates as people write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from tagboard.data.assemble import RowError
from tagboard.data.importing.labels import MISSING_MARKS
from tagboard.data.importing.options import DateOrder
from tagboard.data.importing.table import Column, matches

_UNKNOWN = {"", "nat", "none", "unknown", "n.d.", "0000-00-00", *MISSING_MARKS}
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"
_GROUPED, _DECIMAL_COMMA = r"\d{1,3}([,' \x{a0}\x{202f}]\d{3})+(\.\d+)?", r"-?\d+,\d{1,2}"
_YEAR, _MONTH = r"(1[5-9]|20)\d\d", r"(0[1-9]|1[0-2])"
_DATE_AS_NUMBER = rf"{_YEAR}{_MONTH}(0[1-9]|[12]\d|3[01])|({_MONTH}|[1-9])\.{_YEAR}"
_YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})(\.0|[-/](?P<month>\d\d?))?|(?P<first>\d\d?)[-/.](?P<last>\d{4})")
_THREE_NUMBERS = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?![\d:]),?(.*)")
_ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_HOURS_AHEAD = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}


class _Century(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil's own rule follows today's date, which would change a digest one day."""
        return year if century_specified or year >= 100 else year + (2000 if year < 50 else 1900)


_CENTURY = _Century()


def looks_like_times(cells: Column) -> bool:
    """Whether most of the first cells that are filled read as times."""
    texts = [text for text in cells.unique()[:50].to_pylist() if text.lower() not in _UNKNOWN]
    numbers = matches(pa.array(texts, pa.string()), f"{_NUMBER}|{_GROUPED}|{_DECIMAL_COMMA}")
    are_times = [
        is_number or any(_moment(text, order) for order in _ORDERS)
        for text, is_number in zip(texts, numbers, strict=True)
    ]
    return 2 * sum(are_times) > len(texts)


def read_times(cells: Column, order: DateOrder | None, *, keep_numbers: bool = False) -> pa.Array:
    """Numbers, or timestamps. A year among dates is its first of January, and 20190304 a date unless `keep_numbers`."""
    distinct = cells.unique()
    distinct = distinct.filter(pc.invert(pc.is_in(pc.utf8_lower(distinct), pa.array(_UNKNOWN))))
    numbers = pc.if_else(matches(distinct, _GROUPED), pc.replace_substring_regex(distinct, r"[^\d.]", ""), distinct)
    numbers = pc.if_else(matches(distinct, _DECIMAL_COMMA), pc.replace_substring(distinct, ",", "."), numbers)
    are_dates = matches(distinct, _DATE_AS_NUMBER) & (not keep_numbers)
    if matches(numbers, _NUMBER).all() and not (are_dates.any() and (are_dates | matches(distinct, _YEAR)).all()):
        values = numbers.cast(pa.float64())
    else:
        texts = distinct.to_pylist()
        order = order or _only_order(texts, cells)
        moments = [_moment(text, order) for text in texts]
        if None in moments:
            odd = [text for text, moment in zip(texts, moments, strict=True) if not moment]
            text = min(odd, key=lambda text: bool(re.fullmatch(_NUMBER, text)))
            raise _fault(cells, text, "is neither a number among numbers nor a date. Mend it or leave it empty")
        values = pa.array(moments, pa.timestamp("us", "UTC"))
    return values.take(pc.index_in(cells, value_set=distinct))


def _only_order(texts: list[str], cells: Column) -> DateOrder:
    """The order of day, month and year under which all dates exist, unless several do and disagree."""
    days = {found.groups()[:3]: text for text in reversed(texts) if (found := _THREE_NUMBERS.fullmatch(text))}
    readings = {order: [_day(numbers, order) for numbers in days] for order in _ORDERS}
    fewest_faults = min(dates.count(None) for dates in readings.values())
    best, *others = (order for order, dates in readings.items() if dates.count(None) == fewest_faults)
    for other in () if fewest_faults else others:
        for text, one, another in reversed(list(zip(days.values(), readings[best], readings[other], strict=True))):
            if one != another:
                choices = " or ".join(f"--date-order={order} ({_ORDERS[order]})" for order in (best, *others))
                raise _fault(cells, text, f"could be {one} or {another}. Give {choices}")
    return best


def _day(numbers: tuple[str, ...], order: DateOrder) -> date | None:
    parts = dict(zip(order, numbers, strict=True))
    try:
        return date(_CENTURY.convertyear(int(parts["y"])), int(parts["m"]), int(parts["d"]))
    except ValueError:
        return None


def _moment(text: str, order: DateOrder) -> datetime | None:
    if found := _THREE_NUMBERS.fullmatch(text):
        if (day := _day(found.groups()[:3], order)) is None:
            return None
        text = f"{day}{found[4]}"
    elif found := _YEAR_AND_MONTH.fullmatch(text):
        text = f"{found['year'] or found['last']}-{found['month'] or found['first'] or 1:0>2}-01"
    with suppress(ValueError):
        return _in_utc(datetime.fromisoformat(text))
    if re.fullmatch(_NUMBER, text) or re.match(r"\d{4}\D(1[3-9]|[23]\d)\D", text):  # dateutil would find a date
        return None
    with suppress(ValueError, OverflowError):
        moment = parser.parse(text, _CENTURY, default=datetime.min, tzinfos=_offset)
        return _in_utc(moment) if moment.year > 1 else None
    return None


def _offset(zone: str | None, seconds: int | None) -> int:
    return seconds or 3600 * _HOURS_AHEAD.get(zone or "", 0)


def _in_utc(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _fault(cells: Column, text: str, fault: str) -> RowError:
    advice = 'or go without times: --time-column "".'
    return RowError("nodes", pc.index(cells, text).as_py(), f"the time {text[:80]!r} {fault}, {advice}")
