"""MDN Web Docs in English: its pages and their links."""

import re
from collections.abc import Callable
from typing import Any

from tagboard.data.catalog.entry import Tables
from tagboard.data.catalog.formats.mdn_macros import MACRO, Pages, display
from tagboard.data.catalog.repository_entry import RepositoryEntry, classes, edge_columns, months
from tagboard.data.repositories import Files, Repository
from tagboard.schema.dataset import DatasetInfo

# Other areas' names need only spaces for their underscores.
_CLASSES = {
    "API": "Web APIs",
    "CSS": "Cascading Style Sheets (CSS)",
    "Games": "Game development",
    "HTML": "Hypertext Markup Language (HTML)",
    "HTTP": "Hypertext Transfer Protocol (HTTP)",
    "Learn_web_development": "Web development tutorials",
    "MathML": "Mathematical Markup Language (MathML)",
    "MDN": "Writing for MDN",
    "Mozilla": "Firefox and browser extensions",
    "SVG": "Scalable Vector Graphics (SVG)",
    "XML": "Extensible Markup Language (XML)",
}
_CODE_OR_COMMENT = re.compile(r"^[ >]*(`{3,})[^`\n]*\n.*?^[ >]*\1`*$|^<!--.*?-->", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"""\]\(<(/en-US/docs/[^>]*)|(?:\]\(|href=")(/en-US/docs/(?:[^()\s"]|\([^()\s]*\))*)""", re.I)
_NOT_PROSE = re.compile(r"[#>|\s]|[-*+]\s|\d+\.\s|</?(?:table|div|section|details|figure|math|t[rdh]|[uod]l|pre)")
_UNSEEN = ("html_inline", "image")
_PRIVATE_USE = 0xF0000


def node_paths(files: Files) -> list[str]:
    return [path for path in files if path.endswith("/index.md")]


def read(files: Files) -> Tables:
    import yaml
    from markdown_it import MarkdownIt

    from tagboard.data.assemble import joined_texts

    titles, bodies = {}, {}
    for path in node_paths(files):
        front_matter, body = files[path].removeprefix("---\n").split("\n---\n", 1)
        fields = yaml.load(front_matter, yaml.CBaseLoader)  # every value a string, even the title "null"
        titles[fields["slug"]] = fields["title"].replace("`", "")
        bodies[fields["slug"]] = _CODE_OR_COMMENT.sub("", body)
    parse = MarkdownIt().parseInline
    areas = [slug.removeprefix("Web/").partition("/")[0] for slug in titles]
    nodes = {
        "id": list(titles),
        "text": joined_texts([list(titles.values()), [_first_paragraph(body, parse) for body in bodies.values()]]),
        "label": classes([_CLASSES.get(area, area.replace("_", " ")) for area in areas]),
        "time": months("mdn"),
    }
    pages = Pages(titles, files["files/en-us/_redirects.txt"])
    return nodes, edge_columns({slug: _links(body, pages) for slug, body in bodies.items()})


def _links(body: str, pages: Pages) -> list[str]:
    addressed = (pages.at("".join(forms)) for forms in _LINK.findall(body))
    return [slug for slug in (*addressed, *map(pages.linked_by, MACRO.finditer(body))) if slug]


def _first_paragraph(body: str, parse: Callable[[str], list[Any]]) -> str:
    blocks = (block for block in re.split(r"\n{2,}", body.strip("\n")) if not _NOT_PROSE.match(block))
    return next((words for block in blocks if re.search(r"\w", words := _words(block, parse))), "")


def _words(paragraph: str, parse: Callable[[str], list[Any]]) -> str:
    shown: dict[int, str] = {}

    def placeholder(macro: re.Match[str]) -> str:
        """What a macro shows, such as <div>, is not Markdown."""
        shown[code := _PRIVATE_USE + len(shown)] = display(macro)
        return chr(code)

    tokens = parse(MACRO.sub(placeholder, paragraph))[0].children
    pieces = (token.content or " " * token.type.endswith("break") for token in tokens if token.type not in _UNSEEN)
    return " ".join("".join(pieces).translate(shown).split())


ENTRIES = (
    RepositoryEntry(
        DatasetInfo(
            name="mdn",
            title="MDN Web Docs",
            description="The pages of the web platform's manual with title and first paragraph, joined by their "
            "links and labelled by area.",
            credit="Mozilla Contributors",
            license="CC-BY-SA-2.5",
            sources=["https://github.com/mdn/content"],
            repairs=[
                "A node is a page in English. Its text is the title and the first paragraph of prose, as a reader "
                "sees them. Its id is its address after https://developer.mozilla.org/en-US/docs/.",
                "Edges are the links and cross-reference macros in the whole page, through the redirects; "
                "sidebars, menus and code examples give none.",
                "The label is the area, unless that has fewer than 40 pages.",
                "The time is the month of the commit that added the page, following renames. Pages older than "
                "the repository share the month of its first import, September 2020.",
            ],
        ),
        read,
        repository=Repository(
            ("https://github.com/mdn/content", "https://github.com/Josh-Cena/mdn-content"),
            "b55176923575bec18b75c155d4eb7595c999d01f",
            r"files/en-us/(.*/index\.md|_redirects\.txt)|LICENSE\.md",
        ),
        notice=lambda files: files["LICENSE.md"],
        nodes=14_592,
        edges=108_764,
    ),
)
