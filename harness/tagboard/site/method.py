"""The method pages, from the Markdown of the manual."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

PAGES = {"docs/measures.md": "method.html", "docs/settings.md": "settings.html", "docs/verdicts.md": "verdicts.html"}


@dataclass(frozen=True)
class Method:
    title: str
    html: Markup
    sections: list[tuple[str, str]]
    """The anchor and text of each second-level heading."""


def render_method(markdown: str, repository: str | None) -> Method:
    """Links to the repository's other files lead there, or become plain text if it has no address."""
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(markdown)
    title, sections = "", []
    for token, inline in zip(tokens, [*tokens[1:], None], strict=True):
        if token.type == "heading_open" and inline:
            text = "".join(child.content for child in inline.children or ())
            anchor = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")  # as GitHub makes them
            token.attrSet("id", anchor)
            if token.tag == "h1":
                title = text
            elif token.tag == "h2":
                sections.append((anchor, text))
        _redirect_links(token.children or [], repository)
    html = parser.renderer.render(tokens, parser.options, {})
    # What scrolls sideways on a phone must be reachable by keyboard.
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")
    return Method(title, Markup(html.replace("<pre>", '<pre tabindex="0">')), sections)


def _redirect_links(tokens: list[Token], repository: str | None) -> None:
    is_dead = False
    for token in tokens:
        if token.type == "link_open":
            address = urlsplit(str(token.attrs["href"]))
            is_relative = bool(address.path) and not (address.scheme or address.netloc)
            target = posixpath.normpath(f"docs/{address.path}")
            fragment = f"#{address.fragment}" if address.fragment else ""
            is_dead = is_relative and target not in PAGES and not repository
            if is_relative:
                token.attrs["href"] = PAGES.get(target, f"{repository}/blob/HEAD/{target}") + fragment
        if token.type in ("link_open", "link_close"):
            token.hidden = is_dead
