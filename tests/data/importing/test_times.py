import pytest

from support.own_files import delimited, imported
from tagboard.errors import TagboardError


def times(folder, *cells, name="Published", **options):
    nodes = delimited(["id", "text", name], [(f"p{at}", "text", cell) for at, cell in enumerate(cells)])
    dataset, _ = imported(folder, nodes, "p0 p1\n", **options)
    return [dataset.time_text(dataset.times[dataset.ids.index(f"p{at}")]) for at in range(len(cells))]


@pytest.mark.parametrize(
    "cells",
    [
        ("2019-03-04", "2021-11-25"),
        ("2019/3/4", "2021.11.25"),
        ("20190304", "20211125"),
        ("04/03/2019", "25/11/2021"),
        ("3/4/2019", "11/25/21"),
        ("4.3.2019 00:00", "25. 11. 2021"),
        ("March 4, 2019", "25th Nov 2021"),
        ("04-Mar-19", "Thu, 25 Nov 2021 00:00:00 GMT"),
        ("2019-03-04T02:00:00+02:00", "11/24/2021 7:00 PM EST"),
    ],
)
def test_dates(tmp_path, cells):
    assert times(tmp_path, *cells, "", "N/A") == ["2019-03-04", "2021-11-25", "unknown", "unknown"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("1999", "2001.0", "NaN"), ["1999", "2001", "unknown"]),
        (("-3", "1e3", "2,5", "1,234,567"), ["-3", "1000", "2.5", "1234567"]),
        (("1999", "2001-07", "May 2003", "6/2004"), ["1999-01-01", "2001-07-01", "2003-05-01", "2004-06-01"]),
        (("12.2019", "01.2020"), ["2019-12-01", "2020-01-01"]),
        (("1/1/2019", "2/2/2020"), ["2019-01-01", "2020-02-02"]),
    ],
)
def test_numbers_years_and_months(tmp_path, cells, expected):
    assert times(tmp_path, *cells, name="when", time_column="when") == expected


def test_day_and_month_are_never_guessed(tmp_path):
    with pytest.raises(TagboardError, match=r"line 3: .*'01/02/2024' could be 2024-02-01 or 2024-01-02.*--date-order"):
        times(tmp_path, "05/05/2023", "01/02/2024")
    assert times(tmp_path, "05/05/2023", "01/02/2024", date_order="mdy") == ["2023-05-05", "2024-01-02"]


@pytest.mark.parametrize("odd", ["soon", "02/30/2020", "25/12/2020", "2020-25-12", "March 4", "17"])
def test_a_cell_that_is_no_time_is_named(tmp_path, odd):
    with pytest.raises(TagboardError, match=f"line 4: the time '{odd}'"):
        times(tmp_path, "12/25/2020", "12/26/2020", odd)
