from tagboard.site.method import render_method

PAGE = "## Gains, `profile` and ranks\n[a](board.md#ranks) [b](../README.md) [c](#top) [d](verdicts.md#x) [e](https://e.org)"


def test_headings_get_githubs_anchors():
    assert render_method(PAGE, None).sections == [("gains-profile-and-ranks", "Gains, profile and ranks")]


def test_links_to_other_files_are_plain_text_without_a_repository():
    links = '<p>a b <a href="#top">c</a> <a href="verdicts.html#x">d</a> <a href="https://e.org">e</a></p>'
    assert links in render_method(PAGE, None).html


def test_links_to_other_files_lead_to_the_repository():
    html = render_method(PAGE, "https://example.org/r").html
    assert '<a href="https://example.org/r/blob/HEAD/docs/board.md#ranks">a</a>' in html
    assert '<a href="https://example.org/r/blob/HEAD/README.md">b</a>' in html
