"""A site's pages as trees, for tests that need no browser."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

from tagboard.board.leaderboard import Leaderboard
from tagboard.site.pages import render_site

_EMPTY = {"img", "input", "link", "meta"}


class _Parser(HTMLParser):
    """Fails on a tag that is closed out of turn."""

    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()
        self.handle_data = self.tree.data

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, {name: value or "" for name, value in attributes})
        if tag in _EMPTY:
            self.tree.end(tag)

    def handle_endtag(self, tag):
        assert self.tree.end(tag).tag == tag


def parsed(content):
    parser = _Parser()
    parser.feed(content.decode())
    return parser.tree.close()


def text(element):
    """With single plain spaces, and ASCII minus signs."""
    return " ".join(" ".join(element.itertext()).replace("−", "-").split()).replace(" .", ".").replace(" ,", ",")


def links(element):
    return [part.get(name) for part in element.iter() for name in ("href", "src") if name in part.attrib]


def rendered(results, repository=None, url=None):
    return render_site(Leaderboard(results), repository, url)
