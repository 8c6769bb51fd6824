from unittest import mock

import pytest

from tagboard.progress import inert, progress, say


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\n  ::error::x", "a\n  : :error::x"),
        ("x ##[error]y", "x ## [error]y"),
        ("\x1b[2Ja\r::stop", "\\x1b[2Ja\\r::stop"),
        ("größe\tstd::vector", "größe\tstd::vector"),
    ],
)
def test_text_steers_no_terminal_or_job_log(text, shown):
    assert inert(text) == shown


def test_markup_stays_text(capsys):
    say("[bold]x[/bold] :smile:")
    assert capsys.readouterr().err == "[bold]x[/bold] :smile:\n"


def test_the_time_left_leaves_out_the_wait_for_the_first_step(capsys):
    with mock.patch("tagboard.progress.time") as time, progress("Scoring", 10) as advance:
        for now in (3600, 3630, 3660):
            time.monotonic.return_value = now
            advance(1)
    assert capsys.readouterr().err == "Scoring\nScoring: 30% done, about 0:03:30 left\n"
