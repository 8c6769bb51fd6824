import pytest

from tagboard.progress import inert, say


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
